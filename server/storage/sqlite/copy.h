/* Copies every intact row of a database into a new file with the current schema. That one mechanism
 * creates a database, migrates one from an earlier schema, repairs a damaged one, and makes a
 * backup. The old file is replaced only when the new one is whole. */
#ifndef THICKETD_STORAGE_COPY_H
#define THICKETD_STORAGE_COPY_H

#include "storage/sqlite/folder_files.h"

typedef struct {
    uint64_t rows;      /* that were copied */
    bool has_damage;    /* some rows could not be read, or had a wrong checksum */
    char kept_name[64]; /* of the damaged file, if one was kept */
} CopyReport;

/* Gives the folder an empty database. */
thk_status copy_create(const Folder *folder, thk_error *error);

/* Replaces the folder's database, which must be closed, by a copy. A damaged file is kept beside
 * the new one. It takes as much free disk as the data in the file. */
thk_status copy_in_place(const Folder *folder, CopyReport *report, thk_error *error);

/* Gives the folder a copy of the database at `uri`, as it was at one moment. A daemon may go on
 * using that database. A damaged one is repaired in the folder, as by copy_in_place. */
thk_status copy_from(const Folder *folder, const char *uri, CopyReport *report, thk_error *error);

#endif
