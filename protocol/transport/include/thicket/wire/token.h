/* The shared secret that `hello` carries, as the daemon and its clients read it from a file. */
#ifndef THICKET_WIRE_TOKEN_H
#define THICKET_WIRE_TOKEN_H

#include <thicket/data.h>

enum { THK_MAX_TOKEN_BYTES = 1024 };

typedef struct {
    char text[THK_MAX_TOKEN_BYTES + 1];
} thk_token;

/* The file holds one line, in UTF-8 or as ASCII in UTF-16. A byte-order mark and the white space
 * around it don't count. No error quotes the file's contents. */
thk_status thk_token_read(const char *path, thk_token *token, thk_error *error);

#endif
