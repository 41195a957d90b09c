/* What a reload has left for the next tick: cancels, events and ended claims for its reply, and
 * what the results of the cancelled actions would have done. */
#ifndef THICKET_STATE_PENDING_OUTPUT_H
#define THICKET_STATE_PENDING_OUTPUT_H

#include "base/id_sort.h"
#include "state/change.h"

#include <thicket/core.h>

typedef struct {
    uint64_t agent, entity;
    uint64_t amount; /* 0 for a whole entity */
    char *of;        /* may be empty */
} EndedClaim;

/* Images store these numbers. */
typedef enum { LATE_AWAITED, LATE_SUCCEEDED, LATE_FAILED, LATE_APPLIED } LateState;

/* An action that a reload has interrupted. The game may have finished the action before it sees the
 * cancel. That result still counts, though the action's node may be gone. */
typedef struct {
    uint64_t
        ticket; /* 0 if the result had arrived before the reload, and its node had not seen it */
    Handle agent;
    const Variable *into, *reason; /* may be NULL */
    uint32_t action;     /* 1 plus the action's index, or 0 if the brain no longer has it */
    uint32_t place;      /* the id of the node that stands where the action stood, or 0 */
    uint32_t job_holder; /* the id of the innermost node whose work a success finishes, or 0 */
    uint32_t first_change, change_count; /* what a success changes */
    LateState state;
} LateResult;

/* The memory is in the world's heap. All zero is empty. */
typedef struct {
    IdRecords cancels;
    VECTOR(uint8_t) events; /* see engine/pending_events.h */
    VECTOR(EndedClaim) claims;
    VECTOR(LateResult) results; /* sorted by ticket */
    VECTOR(Change) changes;
} PendingOutput;

/* Whether the next reply has nothing to report. */
static inline bool pending_output_is_empty(const PendingOutput *pending) {
    return !pending->cancels.count && !pending->events.count && !pending->claims.count;
}

#endif
