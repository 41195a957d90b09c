/* Knows which blocks hold claims on each entity, so that removing an entity need not search all
 * blocks.
 *
 * The index is never saved, so it lacks the claims that were granted before a restore. The ledger
 * then has a larger total than the index, and all blocks are searched. They are also searched for
 * an entity that the game has taken over, because the ledger does not count the evicted claims. */
#ifndef THICKET_STATE_CLAIM_INDEX_H
#define THICKET_STATE_CLAIM_INDEX_H

#include "state/references.h"

typedef struct {
    References holders; /* a place is the index of a block */
    /* The blocks that hold a claim on an entity that has been removed, and whether there may be
     * others. */
    IdRecords blocks_to_check;
    bool must_check_all;
} ClaimIndex;

#endif
