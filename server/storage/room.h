/* The room on the data folder's disk.
 *
 * On a full disk SQLite cannot even delete: that takes room in the log, which starts over only once
 * the database has grown by what the log holds. So a file keeps room in reserve, and is given up
 * when the disk fills. */
#ifndef THICKETD_STORAGE_ROOM_H
#define THICKETD_STORAGE_ROOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int folder; /* borrowed */
    uint64_t reserve_bytes;
    bool is_short; /* the reserve is not held */
    bool is_known; /* it has been reviewed */
} Room;

/* Bytes that the disk can spare. */
uint64_t room_spare_bytes(int folder);

/* Gives up the reserve if the disk can spare nothing, and takes it if there is plenty. */
void room_review(Room *room);

void room_release(Room *room);

#endif
