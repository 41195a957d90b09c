/* The cancels and ended claims that a reload caused between two ticks. The reply to the next tick
 * reports them to the game. */
#ifndef THICKET_STATE_PENDING_OUTPUT_H
#define THICKET_STATE_PENDING_OUTPUT_H

#include "base/id_sort.h"

#include <thicket/core.h>

typedef struct {
    uint64_t agent, entity;
    uint64_t amount; /* 0 for a whole entity */
    char *of;        /* may be empty */
} EndedClaim;

/* The memory is in the world's heap. All zero is empty. */
typedef struct {
    IdRecords cancels;
    VECTOR(EndedClaim) claims;
} PendingOutput;

static inline bool pending_output_is_empty(const PendingOutput *pending) {
    return !pending->cancels.count && !pending->claims.count;
}

#endif
