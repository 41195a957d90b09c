/* A plugin that replaces SQLite's default VFS, so that a test controls the disk. simulated_disk.py
 * is its other half.
 *
 * Reads and writes reach the real files, which play the part of the system's cache. No sync is
 * real. Every write and sync is appended to a trace, from which the test works out what a power cut
 * would leave. The variable SIMULATED_DISK names the folder of the trace and the controls. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <thicket/plugin.h>
#include <unistd.h>

enum { WAIT_MICROSECONDS = 100, CHECKPOINT_LOCK = 1 /* from SQLite's file format */ };

typedef enum {
    SYNCS_WORK,
    SYNCS_FAIL,
    SYNCS_HANG,
    SYNCS_ARE_SKIPPED,
    DATABASE_SYNCS_FAIL
} SyncMode;

/* Shared with the test, which changes it while the daemon runs. */
typedef struct {
    _Atomic int64_t calls_until_kill;  /* writes, truncations and syncs; 0 for no kill */
    _Atomic int64_t writes_until_full; /* from then on every write fails; 0 for no limit */
    _Atomic int64_t sync_mode, hanging_syncs;
    _Atomic int64_t checkpoint_calls;       /* the VFS calls that checkpoints have begun */
    _Atomic int64_t pause_at_call;          /* that call waits until this changes */
    _Atomic int64_t last_checkpoint_end;    /* the number of the call that ends a checkpoint */
    _Atomic int64_t pauses_next_checkpoint; /* at its first call */
} Controls;

typedef enum { WRITE, TRUNCATE, SYNC_BEGIN, SYNC_END, SYNC_FAILURE } EventKind;

/* A write's bytes follow it. The `offset` of a sync is a number that pairs its two events. */
typedef struct {
    int64_t kind, inode, offset, size;
} Event;

typedef struct {
    sqlite3_file base;
    int64_t inode;
    bool is_database;
    sqlite3_file real[]; /* the default VFS's file */
} File;

static sqlite3_vfs vfs, *real_vfs;
static Controls *controls;
static const char *folder;
static int trace;
static _Atomic int64_t sync_count;
/* LeakSanitizer crashes on the usual model, in a library that is loaded and unloaded. */
static _Thread_local bool is_in_checkpoint __attribute__((tls_model("initial-exec")));

/* ---- Faults and the trace ---- */

/* Starts every VFS call. Returns the real file. */
static sqlite3_file *enter(sqlite3_file *file) {
    if (is_in_checkpoint) {
        int64_t call = ++controls->checkpoint_calls;
        while (controls->pause_at_call == call) usleep(WAIT_MICROSECONDS);
    }
    return ((File *)file)->real;
}

static void record(sqlite3_file *file, EventKind kind, int64_t offset, const void *bytes,
                   int size) {
    if (controls->calls_until_kill > 0 && --controls->calls_until_kill == 0) raise(SIGKILL);
    Event event = {kind, ((File *)file)->inode, offset, size};
    struct iovec parts[] = {{&event, sizeof event}, {(void *)bytes, (size_t)size}};
    if (writev(trace, parts, 2) != (ssize_t)sizeof event + size) abort();
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
    sqlite3_file *real = enter(file);
    if (controls->writes_until_full == 1) return SQLITE_FULL;
    if (controls->writes_until_full > 1) controls->writes_until_full--;
    record(file, WRITE, offset, bytes, size);
    return real->pMethods->xWrite(real, bytes, size, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
    sqlite3_file *real = enter(file);
    record(file, TRUNCATE, size, NULL, 0);
    return real->pMethods->xTruncate(real, size);
}

static int sync_file(sqlite3_file *file, int flags) {
    (void)flags;
    enter(file);
    if (controls->sync_mode == SYNCS_ARE_SKIPPED) return SQLITE_OK;
    int64_t number = ++sync_count;
    record(file, SYNC_BEGIN, number, NULL, 0);
    usleep(WAIT_MICROSECONDS); /* other threads write meanwhile */
    if (controls->sync_mode == SYNCS_HANG) {
        controls->hanging_syncs++;
        while (controls->sync_mode == SYNCS_HANG) usleep(WAIT_MICROSECONDS);
        controls->hanging_syncs--;
    }
    int64_t mode = controls->sync_mode;
    bool fails = mode == SYNCS_FAIL || (mode == DATABASE_SYNCS_FAIL && ((File *)file)->is_database);
    record(file, fails ? SYNC_FAILURE : SYNC_END, number, NULL, 0);
    return fails ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int lock_shared_memory(sqlite3_file *file, int offset, int count, int flags) {
    bool is_checkpoint_lock = offset == CHECKPOINT_LOCK && count == 1;
    bool is_taking = flags & SQLITE_SHM_LOCK;
    if (is_checkpoint_lock && is_taking) {
        is_in_checkpoint = true;
        if (atomic_exchange(&controls->pauses_next_checkpoint, 0))
            controls->pause_at_call = controls->checkpoint_calls + 1;
    }
    if (is_checkpoint_lock && !is_taking)
        controls->last_checkpoint_end = controls->checkpoint_calls + 1;
    sqlite3_file *real = enter(file);
    int code = real->pMethods->xShmLock(real, offset, count, flags);
    if (is_checkpoint_lock) is_in_checkpoint = is_taking && code == SQLITE_OK;
    return code;
}

/* ---- The calls that are only passed on ---- */

#define PASS_ON(method, parameters, arguments)                                                     \
    static int pass_##method parameters {                                                          \
        sqlite3_file *real = enter(file);                                                          \
        return real->pMethods->method arguments;                                                   \
    }

// clang-format off
PASS_ON(xClose, (sqlite3_file *file), (real))
PASS_ON(xRead, (sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset),
        (real, bytes, size, offset))
PASS_ON(xFileSize, (sqlite3_file *file, sqlite3_int64 *size), (real, size))
PASS_ON(xLock, (sqlite3_file *file, int level), (real, level))
PASS_ON(xUnlock, (sqlite3_file *file, int level), (real, level))
PASS_ON(xCheckReservedLock, (sqlite3_file *file, int *result), (real, result))
PASS_ON(xFileControl, (sqlite3_file *file, int what, void *argument), (real, what, argument))
PASS_ON(xSectorSize, (sqlite3_file *file), (real))
PASS_ON(xDeviceCharacteristics, (sqlite3_file *file), (real))
PASS_ON(xShmMap, (sqlite3_file *file, int region, int size, int extends, void volatile **memory),
        (real, region, size, extends, memory))
PASS_ON(xShmUnmap, (sqlite3_file *file, int deletes), (real, deletes))
PASS_ON(xFetch, (sqlite3_file *file, sqlite3_int64 offset, int size, void **memory),
        (real, offset, size, memory))
PASS_ON(xUnfetch, (sqlite3_file *file, sqlite3_int64 offset, void *memory), (real, offset, memory))
// clang-format on

static void pass_xShmBarrier(sqlite3_file *file) {
    sqlite3_file *real = enter(file);
    real->pMethods->xShmBarrier(real);
}

static const sqlite3_io_methods methods = {.iVersion = 3,
                                           .xClose = pass_xClose,
                                           .xRead = pass_xRead,
                                           .xWrite = write_file,
                                           .xTruncate = truncate_file,
                                           .xSync = sync_file,
                                           .xFileSize = pass_xFileSize,
                                           .xLock = pass_xLock,
                                           .xUnlock = pass_xUnlock,
                                           .xCheckReservedLock = pass_xCheckReservedLock,
                                           .xFileControl = pass_xFileControl,
                                           .xSectorSize = pass_xSectorSize,
                                           .xDeviceCharacteristics = pass_xDeviceCharacteristics,
                                           .xShmMap = pass_xShmMap,
                                           .xShmLock = lock_shared_memory,
                                           .xShmBarrier = pass_xShmBarrier,
                                           .xShmUnmap = pass_xShmUnmap,
                                           .xFetch = pass_xFetch,
                                           .xUnfetch = pass_xUnfetch};

/* ---- Opening ---- */

/* The trace names a file by its inode, since the daemon renames files. A second link to the file
 * keeps a later file from getting the same inode. */
static int64_t pin_inode(const char *name) {
    struct stat status;
    if (!name || stat(name, &status) != 0) return 0;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%llu.pin", folder, (unsigned long long)status.st_ino);
    if (link(name, path) != 0 && access(path, F_OK) != 0) abort();
    return (int64_t)status.st_ino;
}

static int open_file(sqlite3_vfs *self, const char *name, sqlite3_file *base, int flags,
                     int *out_flags) {
    (void)self;
    File *file = (File *)base;
    int code = real_vfs->xOpen(real_vfs, name, file->real, flags, out_flags);
    base->pMethods = file->real->pMethods ? &methods : NULL;
    file->inode = pin_inode(name);
    file->is_database = flags & SQLITE_OPEN_MAIN_DB;
    return code;
}

static int open_in_folder(const char *name, int flags) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int file = open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) abort();
    return file;
}

__attribute__((constructor)) static void register_vfs(void) {
    folder = getenv("SIMULATED_DISK");
    if (!folder) abort();
    trace = open_in_folder("trace", O_WRONLY | O_CREAT | O_APPEND);
    int file = open_in_folder("controls", O_RDWR);
    controls = mmap(NULL, sizeof *controls, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (controls == MAP_FAILED) abort();
    close(file);
    real_vfs = sqlite3_vfs_find(NULL);
    vfs = *real_vfs;
    vfs.zName = "simulated_disk";
    vfs.szOsFile += (int)sizeof(File);
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, true);
}

__attribute__((destructor)) static void unregister_vfs(void) { sqlite3_vfs_unregister(&vfs); }

const thk_plugin thicket_plugin = {THK_PLUGIN_VERSION, "simulated_disk"};
