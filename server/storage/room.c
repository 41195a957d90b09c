#include "room.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "log.h"

#define RESERVE_NAME "thicket.reserve"

enum { MARGIN_BYTES = 2 << 20 /* never spared, so that a deletion fits in the log */ };

uint64_t room_spare_bytes(int folder) {
    struct statvfs disk;
    /* Some file systems don't say. */
    if (fstatvfs(folder, &disk) != 0 || disk.f_blocks == 0) return INT64_MAX;
    uint64_t bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    return bytes > MARGIN_BYTES ? bytes - MARGIN_BYTES : 0;
}

/* A file system that cannot set room aside does without. */
static bool take_reserve(const Room *room) {
    int file = openat(room->folder, RESERVE_NAME, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return false;
    bool is_taken = fallocate(file, 0, 0, (off_t)room->reserve_bytes) == 0 || errno == EOPNOTSUPP;
    close(file);
    return is_taken;
}

void room_release(Room *room) { unlinkat(room->folder, RESERVE_NAME, 0); }

void room_review(Room *room) {
    bool was_short = room->is_short, is_held = room->is_known && !was_short;
    if (!room->is_known) room_release(room); /* a crash leaves it behind */
    room->is_known = true;
    uint64_t spare = room_spare_bytes(room->folder);
    room->is_short = is_held ? spare == 0 : spare < 2 * room->reserve_bytes || !take_reserve(room);
    if (room->is_short) room_release(room);
    if (room->is_short == was_short) return;
    if (was_short) log_info("the disk has room again");
    else log_warning("the disk is nearly full, so each commit now waits for it");
}
