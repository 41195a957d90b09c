#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 16, MOST_MEBIBYTES = 4095 };

thk_status file_read(const char *path, thk_buffer *out, thk_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = file < 0 ? -1 : 1;
    while (got > 0 && out->size >> 20 < MOST_MEBIBYTES) {
        got = read(file, thk_buffer_reserve(out, PIECE_BYTES), PIECE_BYTES);
        if (got > 0) out->size += (size_t)got;
    }
    int cause = errno;
    if (file >= 0) close(file);
    if (got < 0) return thk_wire_fail(error, THK_NOT_FOUND, "%s", strerror(cause));
    if (got > 0) return thk_wire_fail(error, THK_LIMIT, "it exceeds %d MiB", MOST_MEBIBYTES);
    *thk_buffer_reserve(out, 1) = '\0';
    return THK_OK;
}
