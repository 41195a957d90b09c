/* What is known of one world's past, whether it comes from the store, a tap or a recording. */
#ifndef THICKETD_DEBUGGER_PAST_H
#define THICKETD_DEBUGGER_PAST_H

#include "history/tape.h"
#include "http/errand.h"
#include "keyframes.h"
#include "service.h"

/* All zero knows nothing. */
typedef struct {
    uint64_t first, last; /* the ticks that can be shown */
    uint64_t era;         /* changes when what was known no longer holds; never 0 after that */
    Keyframes keyframes;

    Store *store; /* NULL if the steps are on the tape, which starts at the oldest keyframe */
    int64_t world_id;
    uint64_t end; /* the position of the last stored step */
    Tape tape;
} Past;

/* Catches up with a world of the daemon. It asks the loop, and waits. */
thk_status past_follow(Past *past, Service *service, Errands *errands, thk_value world,
                       thk_error *error);

/* Its ticks count from 0 until the caller, who can read the image, sets them. */
thk_status past_read_recording(Past *past, const char *path, thk_error *error);

void past_clear(Past *past);

#endif
