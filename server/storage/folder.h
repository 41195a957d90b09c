/* The data folder and the files in it, apart from what SQLite does with them. */
#ifndef THICKETD_STORAGE_FOLDER_H
#define THICKETD_STORAGE_FOLDER_H

#include <thicket/data.h>

#define FILE_NAME "thicket.db"
#define LOG_NAME FILE_NAME "-wal"

/* Constant once it is open, so any thread may use it. */
typedef struct {
    int directory; /* holds the lock */
    int file;      /* FILE_NAME */
} Folder;

/* Creates both if need be, for this user alone, and keeps other daemons out. Close it even if this
 * fails. */
thk_status folder_open(Folder *folder, const char *path, thk_error *error);

/* Only after SQLite has closed the file: this gives up every lock of the process on it. */
void folder_close(Folder *folder);

/* 0 if there is no such file. */
uint64_t folder_file_bytes(const Folder *folder, const char *name);

/* Whether FILE_NAME is still the file that was opened. */
bool folder_has_file(const Folder *folder);

#endif
