/* Finds the due blocks that can think together as a wide block. eval/wide_block.h describes wide
 * blocks. */
#ifndef THICKET_ENGINE_BLOCK_GROUPING_H
#define THICKET_ENGINE_BLOCK_GROUPING_H

#include "engine/due_blocks.h"

/* If the blocks of several trees are mixed, this reorders them so that each tree's are adjacent. */
void wide_blocks_bring_together(thk_workspace *workspace, DueBlocks *due);

/* How many of these blocks, from the first on, should think as one wide block. 0 if none. */
size_t wide_block_length(const thk_workspace *workspace, const DueBlock *due, size_t count);

/* Returns a Tick for each block of a wide block. They last until the workspace's next wide block.
 */
Tick *wide_block_enter(thk_workspace *workspace, const DueBlock *due, size_t count);

#endif
