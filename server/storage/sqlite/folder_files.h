/* The data folder and the files in it, apart from what SQLite does with them. */
#ifndef THICKETD_STORAGE_FOLDER_FILES_H
#define THICKETD_STORAGE_FOLDER_FILES_H

#include <limits.h>
#include <thicket/data.h>
#include <thicket/wire/buffer.h>

#define FILE_NAME "thicket.db"
#define LOG_NAME FILE_NAME "-wal"
#define NEW_FILE_NAME FILE_NAME ".new" /* a copy, until it is whole */

/* Constant once it is open, so any thread may use it. */
typedef struct {
    int directory;                           /* holds the lock */
    char file[PATH_MAX], new_file[PATH_MAX]; /* the paths of FILE_NAME and NEW_FILE_NAME */
} Folder;

/* Creates the folder if need be, for this user alone, and keeps other daemons out. Close it even if
 * this fails. */
thk_status folder_open(Folder *folder, const char *path, thk_error *error);
void folder_close(Folder *folder);

/* 0 if there is no such file. */
uint64_t folder_file_bytes(const Folder *folder, const char *name);

/* A number that changes if FILE_NAME is replaced. It is 0 if there is no such file. */
uint64_t folder_file_identity(const Folder *folder);

/* Replaces the file's contents durably. Only this user can read the file. */
thk_status folder_write_file(const Folder *folder, const char *name, thk_buffer bytes,
                             thk_error *error);

/* Makes NEW_FILE_NAME the database, durably. The old database must be closed, and its write-ahead
 * log must be empty. It stays under the name `kept_name`, unless that is NULL. */
thk_status folder_install_new_file(const Folder *folder, const char *kept_name, thk_error *error);

#endif
