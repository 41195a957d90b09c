/* Collects the actions and events that the agents of one block start, until they move to the
 * outbox.
 *
 * A node adds only one batch, with a mask of lanes. Later, a single loop turns the batches of many
 * nodes into a list per agent. For example, the batches {aim, 0b11} and {shoot, 0b10} become [aim]
 * for lane 0 and [aim, shoot] for lane 1. A short loop in each node would be slower, because each
 * would end in a mispredicted branch. */
#ifndef THICKET_STATE_STARTS_H
#define THICKET_STATE_STARTS_H

#include "base/id_sort.h"
#include "state/tickets.h"

typedef struct Start {
    struct Start *next; /* the next start of the same agent */
    Cell *ticket;       /* where the ticket's number will be stored; NULL for an event */
    NodeInstance instance;
    uint32_t action, argument_count;
    thk_value arguments[];
} Start;

/* What one node starts for some lanes. `tickets` and `instance` are those of lane 0. */
typedef struct {
    Lanes lanes;
    Cell *tickets;
    NodeInstance instance;
    uint32_t action, argument_count;
} StartBatch;

enum { MAX_START_BATCHES = 32 };

typedef struct {
    Lanes lanes;  /* the lanes that have a start, in a batch or in their list */
    Lanes listed; /* the lanes that have a list */
    size_t batch_count;
    StartBatch batches[MAX_START_BATCHES + 1]; /* starts_flush_batches reads one past the last */
    Start *first[LANE_COUNT], *last[LANE_COUNT];
} Starts;

static inline void starts_clear(Starts *starts) {
    starts->lanes = starts->listed = starts->batch_count = 0;
}

/* Moves the batches into the lists, which are in `arena`. Each lane's newest start is then its
 * `last`. */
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

/* Removes a start from its list. The start must come from starts_find, or be the lane's `last`. */
void starts_withdraw(Starts *starts, const Start *start, unsigned lane);

/* Appends all starts to `records`, in lane order, each with its agent's id. `records` grows in
 * `heap`. */
void starts_move_to_outbox(Starts *starts, Arena *arena, const uint64_t *ids, const uint32_t *slots,
                           Heap *heap, IdRecords *records);

#endif
