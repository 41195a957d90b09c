/* The outbox collects what thinking agents want to change outside their own blocks, such as a start
 * of an action or a write to a shared value. engine/settle.c applies it after all agents have
 * thought. */
#ifndef THICKET_STATE_OUTBOX_H
#define THICKET_STATE_OUTBOX_H

#include "base/id_sort.h"

#include <thicket/data.h>

/* New arguments for an open ticket. */
typedef struct {
    uint64_t ticket;
    uint32_t action, argument_count;
    thk_value arguments[];
} Amend;

/* The changes that thinking agents request. Each record has an agent's id, and the data that is
 * named here. */
typedef struct {
    IdRecords cancels; /* of a ticket */
    IdRecords starts;  /* of a Start */
    IdRecords faults;  /* of a Fault */
    IdRecords amends;  /* of an Amend */
    IdRecords writes;  /* to shared values */
    IdRecords signals;
    IdRecords releases;       /* of claims */
    IdRecords requests;       /* of a NodeInstance, whose node has a `settle` hook */
    IdRecords silent_cancels; /* of a ticket that closes without a cancel in the reply */
    size_t closed_cancels;    /* how many of `cancels` have had their tickets closed */
    /* The reply's actions, in the results. It is empty if they are just the brain's. */
    VECTOR(thk_action) actions;
} Outbox;

#define OUTBOX_PARTS(outbox)                                                                       \
    {                                                                                              \
        &(outbox)->cancels, &(outbox)->starts, &(outbox)->faults, &(outbox)->amends,               \
            &(outbox)->writes, &(outbox)->signals, &(outbox)->releases, &(outbox)->requests        \
    }

#endif
