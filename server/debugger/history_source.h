/* What the debugger knows of one world's history, which comes from the daemon or a recording. */
#ifndef THICKETD_DEBUGGER_HISTORY_SOURCE_H
#define THICKETD_DEBUGGER_HISTORY_SOURCE_H

#include <replay/bytes.h>

#include "base/loop_call.h"
#include "debugger/keyframes.h"
#include "worlds/service.h"

/* All zero knows nothing. */
typedef struct {
    Store *store; /* the daemon's, or for a recording a memory store of its own */
    bool is_recording;
    int64_t world_id;     /* what was known of another id no longer holds */
    uint64_t first, last; /* the ticks that can be shown */
    uint64_t end;         /* the position of the last record */
    size_t world_bytes;   /* of the live world */
    Keyframes keyframes;
} HistorySource;

/* Catches up with a world of the daemon. It asks the loop, and waits. */
thk_status history_source_follow(HistorySource *source, Service *service, LoopCalls *loop_calls,
                                 thk_value world, thk_error *error);

/* Its ticks count from 0 until the caller, who can read the image, sets them. */
thk_status history_source_read_recording(HistorySource *source, const char *path, thk_error *error);

void history_source_clear(HistorySource *source);

#endif
