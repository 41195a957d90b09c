#include <thicket/wire/file.h>

#include <errno.h>
#include <fcntl.h>
#include <thicket/wire/text.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 16 };

/* Reads to the end rather than asking for the size, so that a pipe works too. */
thk_status thk_file_read(const char *path, size_t most_mebibytes, thk_buffer *out,
                         thk_error *error) {
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    ssize_t got = file < 0 ? -1 : 1;
    while (got > 0 && out->size <= most_mebibytes << 20) {
        got = read(file, thk_buffer_reserve(out, PIECE_BYTES), PIECE_BYTES);
        if (got > 0) out->size += (size_t)got;
    }
    int cause = errno;
    if (path && file >= 0) close(file);
    if (got < 0) return thk_wire_fail(error, THK_NOT_FOUND, "%s", strerror(cause));
    if (got > 0) return thk_wire_fail(error, THK_LIMIT, "it exceeds %zu MiB", most_mebibytes);
    *thk_buffer_reserve(out, 1) = '\0';
    return THK_OK;
}
