/* What the `thicket` command does with a data folder. Both work while a daemon uses the folder, and
 * see the folder as it was at one moment. Neither changes it. */
#ifndef THICKET_STORAGE_DATA_FOLDER_H
#define THICKET_STORAGE_DATA_FOLDER_H

#include <thicket/core.h>

/* Makes `target` a data folder with a durable copy of `folder`. `target` must not hold a database.
 * If rows were damaged, the copy has the others, and `has_damage` is set. */
thk_status data_folder_back_up(const char *folder, const char *target, bool *has_damage,
                               thk_error *error);

typedef struct {
    /* Gets each problem. `world` is nil for a problem of the whole file. */
    void (*report)(thk_value world, const char *problem);
    size_t problems, brains, worlds, images;
    uint64_t ticks; /* that were replayed */
} Verification;

/* Checks the file's structure and every checksum. Then compiles each brain, restores each image,
 * and replays the ticks after it. The caller sets `report`. It fails only if it cannot begin. */
thk_status data_folder_verify(const char *folder, const thk_registry *registry,
                              Verification *verification, thk_error *error);

#endif
