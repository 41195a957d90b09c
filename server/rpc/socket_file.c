#include "rpc/socket_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_SUFFIX ".lock"

static const char *path_of(const SocketFile *file) { return file->address.local.sun_path; }

static thk_status fail(thk_error *error, const char *reason) {
    return thk_wire_fail(error, THK_CONNECTION, "%s", reason);
}

static thk_status fail_with_errno(thk_error *error, const char *doing) {
    return thk_wire_fail(error, THK_CONNECTION, "cannot %s: %s", doing, strerror(errno));
}

static int create_socket(void) {
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* A symbolic link is refused too, wherever it leads. */
static thk_status check_is_socket_or_absent(const SocketFile *file, thk_error *error) {
    struct stat found;
    if (lstat(path_of(file), &found) != 0)
        return errno == ENOENT ? THK_OK : fail(error, strerror(errno));
    return S_ISSOCK(found.st_mode) ? THK_OK : fail(error, "it exists, and is not a socket");
}

static thk_status take_lock(SocketFile *file, thk_error *error) {
    char path[sizeof file->address.local.sun_path + sizeof LOCK_SUFFIX];
    snprintf(path, sizeof path, "%s" LOCK_SUFFIX, path_of(file));
    file->lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (file->lock < 0 && errno == ENOENT) return fail(error, "its folder does not exist");
    if (file->lock < 0) return fail_with_errno(error, "open its " LOCK_SUFFIX " file");
    if (flock(file->lock, LOCK_EX | LOCK_NB) == 0) return THK_OK;
    return errno == EWOULDBLOCK ? fail(error, "another daemon is using it")
                                : fail_with_errno(error, "lock its " LOCK_SUFFIX " file");
}

/* The lock keeps out only other daemons. Any other program is found by connecting to it. */
static thk_status remove_if_stale(const SocketFile *file, thk_error *error) {
    int probe = create_socket();
    if (probe < 0) return fail_with_errno(error, "create a socket");
    int outcome = connect(probe, &file->address.any, thk_address_size(&file->address)) ? errno : 0;
    close(probe);
    if (outcome == ENOENT) return THK_OK;
    if (outcome == 0 || outcome == EAGAIN || outcome == EPROTOTYPE)
        return fail(error, "another program is listening on it");
    errno = outcome;
    if (outcome != ECONNREFUSED) return fail_with_errno(error, "tell whether it is in use");
    /* A file that is no socket refuses connections too. */
    if (check_is_socket_or_absent(file, error)) return error->status;
    return unlink(path_of(file)) == 0 ? THK_OK : fail_with_errno(error, "remove the old socket");
}

/* Linux gives the file the socket's own mode, less the umask. So it never allows more than `mode`.
 */
static thk_status bind_with_mode(SocketFile *file, int listener, mode_t mode, thk_error *error) {
    if (fchmod(listener, mode) != 0 ||
        bind(listener, &file->address.any, thk_address_size(&file->address)) != 0 ||
        lstat(path_of(file), &file->created) != 0)
        return fail(error, strerror(errno));
    file->is_open = true;
    if ((file->created.st_mode & ACCESSPERMS) == mode ||
        fchmodat(AT_FDCWD, path_of(file), mode, AT_SYMLINK_NOFOLLOW) == 0)
        return THK_OK;
    return fail_with_errno(error, "set its permissions");
}

int socket_file_open(SocketFile *file, const thk_address *address, mode_t mode, thk_error *error) {
    *file = (SocketFile){.address = *address, .lock = -1};
    int listener = create_socket();
    if (listener < 0) {
        fail_with_errno(error, "create a socket");
        return -1;
    }
    if (!check_is_socket_or_absent(file, error) && !take_lock(file, error) &&
        !remove_if_stale(file, error) && !bind_with_mode(file, listener, mode, error))
        return listener;
    if (file->is_open) socket_file_close(file);
    else if (file->lock >= 0) close(file->lock);
    close(listener);
    return -1;
}

void socket_file_close(SocketFile *file) {
    if (!file->is_open) return;
    struct stat found;
    if (lstat(path_of(file), &found) == 0 && found.st_dev == file->created.st_dev &&
        found.st_ino == file->created.st_ino)
        unlink(path_of(file));
    close(file->lock);
    file->is_open = false;
}
