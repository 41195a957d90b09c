/* Prefetches what the next blocks will read when they think, because a large world does not stay in
 * the cache from one tick to the next. It has two steps for each block. The first step loads the
 * block's head, which has the addresses for the second step. */
#ifndef THICKET_ENGINE_PREFETCH_H
#define THICKET_ENGINE_PREFETCH_H

#include "engine/due_blocks.h"

/* Call this before `due[at]` thinks, in a loop that runs from `first` up to `end`. */
void prefetch_due_blocks(const thk_world *world, const DueBlock *due, size_t first, size_t at,
                         size_t end);

/* Call this before these blocks think together as one wide block. */
void prefetch_wide_block(const thk_world *world, const DueBlock *due, size_t count);

#endif
