/* Notes which world a thread was working on when the daemon crashed. If the same tick crashes the
 * daemon twice, the next start can set that world aside and serve the others. */
#ifndef THICKETD_CRASH_LOG_H
#define THICKETD_CRASH_LOG_H

#include "base/config.h"

typedef struct {
    thk_value name;
    int64_t id;
    uint64_t position; /* of the world's last stored record */
} CrashSuspect;

/* Reads the earlier crashes from the data folder, if there is one, and starts to catch new ones.
 * Crashes under another engine or other plugin files do not count. */
void crash_log_open(const Config *config, const PluginSet *plugins);
/* Deletes the file, unless crash_log_find has found a crash that still counts. */
void crash_log_forget_unmatched(void);
void crash_log_close(void);

/* Every thread that runs worlds calls these, so that an overflow of its stack is caught too. */
void crash_log_enter_thread(void);
void crash_log_leave_thread(void);

/* Says what the calling thread works on from now on. NULL is no world. `suspect` is borrowed. */
void crash_log_set_suspect(const CrashSuspect *suspect);
/* What the calling thread works on. */
const CrashSuspect *crash_log_suspect(void);

/* Whether the world has crashed the daemon twice at this position. If so, `cause` says that. */
bool crash_log_find(const CrashSuspect *suspect, thk_error *cause);

#endif
