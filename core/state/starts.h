/* The actions and events that one block's agents start, until they go to the outbox.
 *
 * A node only notes a mask of lanes. The masks of many nodes are then spread into the agents' own
 * lists by one loop, since a short loop in each node would end in a mispredicted branch. */
#ifndef THICKET_STATE_STARTS_H
#define THICKET_STATE_STARTS_H

#include "base/record.h"
#include "state/tickets.h"

typedef struct Start {
    struct Start *next; /* the same agent's next one */
    Cell *ticket;       /* where its number goes; NULL for an event */
    NodeInstance instance;
    uint32_t action, argument_count;
    thk_value arguments[];
} Start;

/* What one node starts for some lanes. The ticket and the holder are lane 0's. */
typedef struct {
    Lanes lanes;
    Cell *tickets;
    NodeInstance instance;
    uint32_t action, argument_count;
} StartBatch;

enum { MAX_START_BATCHES = 32 };

typedef struct {
    Lanes lanes;  /* that have a start, in a batch or in their list */
    Lanes listed; /* that have a list */
    size_t batch_count;
    StartBatch batches[MAX_START_BATCHES + 1]; /* starts_flush_batches reads one past the last */
    Start *first[LANE_COUNT], *last[LANE_COUNT];
} Starts;

static inline void starts_clear(Starts *starts) {
    starts->lanes = starts->listed = starts->batch_count = 0;
}

/* Spreads the batches into the lists, in `arena`. Each lane's newest start is then its `last`. */
void starts_flush_batches(Starts *starts, Arena *arena);

/* The batch may have no lanes. */
static inline void starts_add(Starts *starts, Arena *arena, StartBatch batch) {
    starts->lanes |= batch.lanes;
    starts->batches[starts->batch_count] = batch;
    starts->batch_count += batch.lanes != 0;
    if (UNLIKELY(starts->batch_count == MAX_START_BATCHES)) starts_flush_batches(starts, arena);
}

/* The lane's newest start by this node, or NULL. */
Start *starts_find(Starts *starts, Arena *arena, uint32_t node, unsigned lane);

/* Takes a start that starts_find gave, or that is a lane's `last`, out of its list. */
void starts_withdraw(Starts *starts, const Start *start, unsigned lane);

/* Adds them all to `records`, in lane order, under the ids of the lanes' `slots`. `records` is in
 * `heap`. */
void starts_move_to_outbox(Starts *starts, Arena *arena, const uint64_t *ids, const uint32_t *slots,
                           Heap *heap, IdRecords *records);

#endif
