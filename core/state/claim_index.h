/* Knows which blocks hold claims on each entity, so that removing an entity need not search all
 * blocks.
 *
 * Claims are recorded only after the first removal of a claimed entity, because many games have
 * none. The index is never saved either. So it can lack older claims. The ledger then has a larger
 * total than the index, and all blocks are searched. They are also searched for
 * an entity that the game has taken over, because the ledger does not count the evicted claims. */
#ifndef THICKET_STATE_CLAIM_INDEX_H
#define THICKET_STATE_CLAIM_INDEX_H

#include "state/references.h"

typedef struct {
    bool is_recording;
    References holders; /* a place is the index of a block */
    /* The blocks that hold a claim on an entity that has been removed, and whether there may be
     * others. */
    IdRecords blocks_to_check;
    bool must_check_all;
} ClaimIndex;

#endif
