/* The think of a wide block, which wide_block.h describes. */
#ifndef THICKET_EVAL_WIDE_THINK_H
#define THICKET_EVAL_WIDE_THINK_H

#include "state/tick.h"

/* Like tree_tick for each of `ticks`, which are at most WIDE_BLOCKS. Their blocks must have the
 * same tree, whose root has `wide` code. They must have room for 64 lanes and no reload notes, and
 * they must not be traced or recorded. */
void tree_tick_wide(Tick *ticks, const Lanes *lanes, size_t count);

#endif
