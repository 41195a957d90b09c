#include "storage/sqlite/folder_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thicket/wire/text.h>
#include <unistd.h>

enum { PRIVATE_MODE = S_IRUSR | S_IWUSR };

static thk_status fail_with_errno(thk_error *error, const char *doing) {
    return thk_wire_fail(error, THK_STORAGE, "%s: %s", doing, strerror(errno));
}

/* A new directory survives a power cut only once its parent has been synced. */
static bool make_directory(const char *path) {
    if (mkdir(path, S_IRWXU) != 0) return errno == EEXIST;
    char parent_path[PATH_MAX + sizeof "/.."];
    snprintf(parent_path, sizeof parent_path, "%s/..", path);
    int parent = open(parent_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0) return true;
    fsync(parent);
    close(parent);
    return true;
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
    *folder = (Folder){-1};
    snprintf(folder->file, PATH_MAX, "%s/" FILE_NAME, path);
    if (snprintf(folder->new_file, PATH_MAX, "%s/" NEW_FILE_NAME, path) >= PATH_MAX)
        return thk_wire_fail(error, THK_STORAGE, "its path is too long");
    if (make_directories(path, error)) return error->status;
    folder->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->directory < 0) return fail_with_errno(error, "it cannot be opened");
    if (flock(folder->directory, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK
                   ? thk_wire_fail(error, THK_STORAGE, "another thicketd is using it")
                   : fail_with_errno(error, "it cannot be locked");
    /* A copy from a backup may bring the files with another mode. */
    static const char *const names[] = {FILE_NAME, LOG_NAME, FILE_NAME "-shm"};
    for (size_t i = 0; i < THK_LENGTH(names); i++) {
        if (fchmodat(folder->directory, names[i], PRIVATE_MODE, 0) != 0 && errno != ENOENT)
            return fail_with_errno(error, names[i]);
    }
    unlinkat(folder->directory, NEW_FILE_NAME, 0); /* a crash leaves it behind */
    return THK_OK;
}

void folder_close(Folder *folder) {
    if (folder->directory >= 0) close(folder->directory);
}

uint64_t folder_file_bytes(const Folder *folder, const char *name) {
    struct stat file;
    return fstatat(folder->directory, name, &file, 0) == 0 ? (uint64_t)file.st_size : 0;
}

uint64_t folder_file_identity(const Folder *folder) {
    struct stat file;
    return fstatat(folder->directory, FILE_NAME, &file, 0) == 0 ? file.st_ino : 0;
}

thk_status folder_write_file(const Folder *folder, const char *name, thk_buffer bytes,
                             thk_error *error) {
    int file =
        openat(folder->directory, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PRIVATE_MODE);
    if (file < 0) return fail_with_errno(error, name);
    size_t written = 0;
    for (ssize_t size = 0; size >= 0 && written<bytes.size; written += size> 0 ? size : 0)
        size = write(file, bytes.data + written, bytes.size - written);
    bool is_whole = written == bytes.size && fsync(file) == 0 && fsync(folder->directory) == 0;
    thk_status status = is_whole ? THK_OK : fail_with_errno(error, name);
    close(file);
    if (!is_whole) unlinkat(folder->directory, name, 0);
    return status;
}

thk_status folder_install_new_file(const Folder *folder, const char *kept_name, thk_error *error) {
    int directory = folder->directory;
    /* SQLite would apply a log of the old database to the new one. */
    unlinkat(directory, LOG_NAME, 0);
    unlinkat(directory, FILE_NAME "-shm", 0);
    bool is_installed =
        (!kept_name || linkat(directory, FILE_NAME, directory, kept_name, 0) == 0) &&
        fsync(directory) == 0 && renameat(directory, NEW_FILE_NAME, directory, FILE_NAME) == 0 &&
        fsync(directory) == 0;
    return is_installed ? THK_OK : fail_with_errno(error, FILE_NAME " cannot be replaced");
}
