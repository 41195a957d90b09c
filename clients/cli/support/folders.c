#include "support/folders.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "support/files.h"
#include "support/system.h"

bool is_folder(const char *path) {
    struct stat status;
    return !is_standard_input(path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static void add_problem(Arena *arena, FileList *list, const char *path, int failure) {
    PUSH_IN(arena, list->problems, scratch_format(arena, "%s: %s", path, strerror(failure)));
}

/* Follows links. A broken link is listed, so that reading it reports the cause. */
static void add_folder(Arena *arena, FileList *list, char *folder, const char *extension) {
    size_t known = list->files.count + list->problems.count;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk) {
        add_problem(arena, list, folder, errno);
        return;
    }
    for (FTSENT *entry; (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') fts_set(walk, entry, FTS_SKIP);
        else if (kind == FTS_DNR || kind == FTS_ERR ||
                 (kind == FTS_NS && entry->fts_errno == EACCES))
            add_problem(arena, list, entry->fts_path, entry->fts_errno);
        else if ((kind == FTS_F || kind == FTS_SLNONE || kind == FTS_NS) &&
                 has_extension(entry->fts_name, extension))
            PUSH_IN(arena, list->files, scratch_format(arena, "%s", entry->fts_path));
    }
    fts_close(walk);
    if (list->files.count + list->problems.count == known)
        PUSH_IN(arena, list->problems,
                scratch_format(arena, "%s: this folder has no %s files", folder, extension));
}

FileList list_files(Arena *arena, char *const *paths, size_t count, const char *extension) {
    FileList list = {0};
    for (size_t i = 0; i < count; i++) {
        if (is_folder(paths[i])) add_folder(arena, &list, paths[i], extension);
        else PUSH_IN(arena, list.files, paths[i]);
    }
    return list;
}

bool file_list_check(const FileList *list) {
    for (size_t i = 0; i < list->problems.count; i++) complain("%s", list->problems.items[i]);
    return list->problems.count == 0;
}

char *path_beside(Arena *arena, const char *file, const char *path) {
    const char *slash = strrchr(file, '/');
    if (path[0] == '/' || !slash) return scratch_format(arena, "%s", path);
    return scratch_format(arena, "%.*s/%s", (int)(slash - file), file, path);
}
