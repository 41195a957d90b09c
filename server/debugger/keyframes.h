/* The snapshots that the debugger takes while it replays, so that the next seek is quick. */
#ifndef THICKETD_DEBUGGER_KEYFRAMES_H
#define THICKETD_DEBUGGER_KEYFRAMES_H

#include <thicket/wire/codec.h>

typedef struct Keyframe Keyframe;
struct Keyframe {
    uint64_t tick, position;
    thk_buffer source, snapshot;
    Keyframe *next;
};

/* All zero is none. */
typedef struct {
    Keyframe *oldest;
    size_t bytes;
} Keyframes;

/* Copies `source`, and takes `snapshot`. To stay within `most_bytes` it may remove other
 * keyframes, but never the oldest. */
void keyframes_add(Keyframes *keyframes, uint64_t tick, uint64_t position, thk_value source,
                   thk_buffer snapshot, size_t most_bytes);

/* The newest keyframe that is not later than `tick`, or NULL. */
const Keyframe *keyframes_find(const Keyframes *keyframes, uint64_t tick);

void keyframes_drop_before(Keyframes *keyframes, uint64_t tick);

#endif
