/* Lists the blocks that think in a tick, and decides which of them record what they read so that
 * their agents can sleep. state/sleep.h describes sleep. */
#ifndef THICKET_ENGINE_DUE_BLOCKS_H
#define THICKET_ENGINE_DUE_BLOCKS_H

#include "eval/recorded_think.h"

typedef struct {
    Block *block;
    Lanes lanes;         /* not empty */
    BlockSleep *details; /* NULL unless the think is to be recorded */
    Sleepers sleepers;   /* the result of a recorded think */
} DueBlock;

typedef struct {
    DueBlock *items;
    size_t count;
    size_t agents; /* that think in them */
} DueBlocks;

/* Call this before the agents think. The list is in the workspace's results. */
DueBlocks due_blocks_list(thk_world *world, thk_workspace *workspace);
/* Call this after they have thought, and before the tick is settled. */
void due_blocks_finish(thk_world *world, DueBlocks due);

#endif
