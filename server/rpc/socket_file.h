/* The file of a Unix socket that the daemon listens on.
 *
 * A crash leaves the file behind, so the next daemon must replace it. It does so only if the file
 * is a socket that nobody listens on. Two daemons that start at the same moment could both think
 * so. To prevent that, a daemon holds a lock on the file PATH.lock for as long as it listens. The
 * lock file is empty, and is never removed. */
#ifndef THICKETD_SOCKET_FILE_H
#define THICKETD_SOCKET_FILE_H

#include <sys/stat.h>
#include <thicket/wire/address.h>

/* All zero is closed. */
typedef struct {
    bool is_open;
    thk_address address;
    struct stat created; /* to recognise the file later */
    int lock;
} SocketFile;

/* Creates the file with the permissions `mode`, and returns a socket that is bound to it. The
 * caller owns the socket. On failure it returns -1, and the file is closed. */
int socket_file_open(SocketFile *file, const thk_address *address, mode_t mode, thk_error *error);

/* Removes the file, unless another file has taken its place. */
void socket_file_close(SocketFile *file);

#endif
