/* Folders among the paths that a command is given. */
#ifndef THICKET_CLI_FOLDERS_H
#define THICKET_CLI_FOLDERS_H

#include <containers/arena.h>
#include <stdbool.h>

#define BRAIN_EXTENSION ".brain"

typedef struct {
    VECTOR(const char *) files;
    VECTOR(const char *) problems; /* messages, each with its path */
} FileList;

bool is_folder(const char *path);

/* Replaces each folder among `paths` by the files in it and under it that have this extension.
 * Each folder's entries are in the order of the bytes of their names, and those that start with a
 * dot are left out. A folder without such files is a problem. The result is in `arena`. */
FileList list_files(Arena *arena, char *const *paths, size_t count, const char *extension);

/* Complains of each problem, and returns false if there is one. */
bool file_list_check(const FileList *list);

/* The path that a file means by `path`: a relative one starts at that file's folder. */
char *path_beside(Arena *arena, const char *file, const char *path);

#endif
