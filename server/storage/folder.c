#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thicket/wire/text.h>
#include <unistd.h>

enum { PRIVATE_MODE = S_IRUSR | S_IWUSR };

static thk_status fail_with_errno(thk_error *error, const char *doing) {
    return thk_wire_fail(error, THK_STORAGE, "%s: %s", doing, strerror(errno));
}

static bool make_directory(const char *path) {
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
}

static thk_status make_directories(const char *path, thk_error *error) {
    char *above = thk_wire_copy_text(path);
    bool is_there = true;
    for (char *slash = above; is_there && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        is_there = make_directory(above);
        *slash = '/';
    }
    thk_status status =
        is_there && make_directory(path) ? THK_OK : fail_with_errno(error, "it cannot be created");
    free(above);
    return status;
}

thk_status folder_open(Folder *folder, const char *path, thk_error *error) {
    *folder = (Folder){-1, -1};
    if (make_directories(path, error)) return error->status;
    folder->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->directory < 0) return fail_with_errno(error, "it cannot be opened");
    if (flock(folder->directory, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK
                   ? thk_wire_fail(error, THK_STORAGE, "another thicketd is using it")
                   : fail_with_errno(error, "it cannot be locked");
    /* SQLite gives its other files the mode of this one. */
    folder->file = openat(folder->directory, FILE_NAME, O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_MODE);
    if (folder->file < 0 || fchmod(folder->file, PRIVATE_MODE) != 0)
        return fail_with_errno(error, FILE_NAME);
    /* A copy from a backup may bring them with another mode. */
    fchmodat(folder->directory, LOG_NAME, PRIVATE_MODE, 0);
    fchmodat(folder->directory, FILE_NAME "-shm", PRIVATE_MODE, 0);
    return THK_OK;
}

void folder_close(Folder *folder) {
    if (folder->file >= 0) close(folder->file);
    if (folder->directory >= 0) close(folder->directory);
}

uint64_t folder_file_bytes(const Folder *folder, const char *name) {
    struct stat file;
    return fstatat(folder->directory, name, &file, 0) == 0 ? (uint64_t)file.st_size : 0;
}

bool folder_has_file(const Folder *folder) {
    struct stat opened, named;
    return fstat(folder->file, &opened) == 0 &&
           fstatat(folder->directory, FILE_NAME, &named, 0) == 0 && opened.st_ino == named.st_ino;
}
