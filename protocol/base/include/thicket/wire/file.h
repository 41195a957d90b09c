/* Reads a file whole, for the daemon and the `thicket` command. */
#ifndef THICKET_WIRE_FILE_H
#define THICKET_WIRE_FILE_H

#include <thicket/data.h>
#include <thicket/wire/buffer.h>

/* Fills the empty `out` and adds a zero byte, without counting it. A NULL path is standard input.
 * The caller frees `out`, after a failure too. The error doesn't name the file. */
thk_status thk_file_read(const char *path, size_t most_mebibytes, thk_buffer *out,
                         thk_error *error);

#endif
