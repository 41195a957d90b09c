/* The files that a command is given. The path "-" is standard input or output. */
#ifndef THICKET_CLI_FILES_H
#define THICKET_CLI_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool is_standard_input(const char *path);

/* What messages call the file. */
const char *file_title(const char *path);

/* Reads the whole file, and adds a zero after its `size` bytes. The caller frees the result.
 * Complains and returns NULL if the file cannot be read. */
char *read_file(const char *path, size_t *size);
/* For a file that may be larger than any brain. */
char *read_file_up_to(const char *path, size_t most_mebibytes, size_t *size);

/* The file is private, like the data that it came from. Complains and returns false on a failure,
 * which leaves an older file as it was. */
bool write_file(const char *path, const void *bytes, size_t size);

/* What changes when a file is saved. It is about the path, not about an open file, so it follows an
 * editor that saves by renaming, and a link that is turned to another file. */
typedef struct {
    uint64_t inode, size, seconds, nanoseconds;
} FileStamp;

/* A missing file's is all zero. */
FileStamp file_stamp(const char *path);

typedef struct {
    const char *path;
    FileStamp stamp;
} WatchedFile;

/* Removes the folder and everything in it. */
void remove_folder(const char *path);

#endif
