#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <thicket/wire/file.h>
#include <unistd.h>

#include "support/system.h"

/* Far above any brain; it stops a mistaken path to an endless file from filling memory. */
enum { MAX_FILE_MEBIBYTES = 64 };

bool is_standard_input(const char *path) { return strcmp(path, "-") == 0; }

const char *file_title(const char *path) { return is_standard_input(path) ? "<stdin>" : path; }

char *read_file_up_to(const char *path, size_t most_mebibytes, size_t *size) {
    thk_buffer file = {0};
    thk_error error;
    if (thk_file_read(is_standard_input(path) ? NULL : path, most_mebibytes, &file, &error)) {
        complain("%s: %s", file_title(path), error.message);
        thk_buffer_free(&file);
    }
    *size = file.size;
    return file.data;
}

char *read_file(const char *path, size_t *size) {
    return read_file_up_to(path, MAX_FILE_MEBIBYTES, size);
}

/* Returns an errno, and closes `descriptor`. */
static int write_all(int descriptor, const char *bytes, size_t size) {
    int failure = 0;
    for (size_t done = 0; !failure && done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0) failure = errno;
        else done += (size_t)written;
    }
    return close(descriptor) == 0 || failure ? failure : errno;
}

static int replace_file(const char *path, const void *bytes, size_t size) {
    char *draft;
    if (asprintf(&draft, "%s.XXXXXX", path) < 0) abort();
    int descriptor = mkstemp(draft),
        failure = descriptor < 0 ? errno : write_all(descriptor, bytes, size);
    if (!failure && rename(draft, path) != 0) failure = errno;
    if (failure && descriptor >= 0) unlink(draft);
    free(draft);
    return failure;
}

/* A link, a pipe or a device is written through, since a rename would destroy it. */
bool write_file(const char *path, const void *bytes, size_t size) {
    struct stat file;
    int failure;
    if (strcmp(path, "-") == 0) {
        failure = write_all(dup(STDOUT_FILENO), bytes, size);
    } else if (lstat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
        int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
        failure = descriptor < 0 ? errno : write_all(descriptor, bytes, size);
    } else {
        failure = replace_file(path, bytes, size);
    }
    return !failure || complain("%s: %s", path, strerror(failure));
}

FileStamp file_stamp(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0) return (FileStamp){0};
    return (FileStamp){file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_ctim.tv_sec,
                       (uint64_t)file.st_ctim.tv_nsec};
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_folder(const char *path) { nftw(path, remove_entry, 2, FTW_DEPTH | FTW_PHYS); }
