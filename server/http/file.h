/* Reads the files that the HTTP port needs whole: a certificate, a key, a recording. */
#ifndef THICKETD_HTTP_FILE_H
#define THICKETD_HTTP_FILE_H

#include <thicket/wire/buffer.h>
#include <thicket/wire/text.h>

/* Appends the file and, without counting it, a zero byte. The error doesn't name the file. */
thk_status file_read(const char *path, thk_buffer *out, thk_error *error);

#endif
