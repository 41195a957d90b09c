#include "storage/sqlite/disk_reserve.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/log.h"

#define RESERVE_NAME "thicket.reserve"

enum { MARGIN_BYTES = 2 << 20 /* never spared, so that a deletion fits in the log */ };

uint64_t disk_spare_bytes(int folder) {
    struct statvfs disk;
    /* Some file systems don't say. */
    if (fstatvfs(folder, &disk) != 0 || disk.f_blocks == 0) return INT64_MAX;
    uint64_t bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    return bytes > MARGIN_BYTES ? bytes - MARGIN_BYTES : 0;
}

/* A file system that cannot set room aside does without. */
static bool take_reserve(const DiskReserve *reserve) {
    int file =
        openat(reserve->folder, RESERVE_NAME, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return false;
    bool is_taken = fallocate(file, 0, 0, (off_t)reserve->bytes) == 0 || errno == EOPNOTSUPP;
    close(file);
    return is_taken;
}

void disk_reserve_release(DiskReserve *reserve) { unlinkat(reserve->folder, RESERVE_NAME, 0); }

void disk_reserve_review(DiskReserve *reserve) {
    bool was_short = reserve->is_short, is_held = reserve->is_known && !was_short;
    reserve->is_known = true;
    uint64_t spare = disk_spare_bytes(reserve->folder);
    reserve->is_short = is_held ? spare == 0 : spare < 2 * reserve->bytes || !take_reserve(reserve);
    if (reserve->is_short) disk_reserve_release(reserve);
    if (reserve->is_short == was_short) return;
    if (was_short) log_info("the disk has room again");
    else log_warning("the disk is nearly full, so each commit now waits for it");
}
