/* The free space on the data folder's disk.
 *
 * On a full disk SQLite cannot even delete: that takes room in the log, which starts over only once
 * the database has grown by what the log holds. So a file keeps room in reserve, and is given up
 * when the disk fills. */
#ifndef THICKETD_STORAGE_DISK_RESERVE_H
#define THICKETD_STORAGE_DISK_RESERVE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int folder; /* borrowed */
    uint64_t bytes;
    bool is_short; /* the reserve is not held */
    bool is_known; /* it has been reviewed */
} DiskReserve;

/* Bytes that the disk can spare. */
uint64_t disk_spare_bytes(int folder);

/* Gives up the reserve if the disk can spare nothing, and takes it if there is plenty. */
void disk_reserve_review(DiskReserve *reserve);

void disk_reserve_release(DiskReserve *reserve);

#endif
