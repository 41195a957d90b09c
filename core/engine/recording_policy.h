/* Decides which blocks are worth recording. None of this can change a decision.
 *
 * Recording makes a think slower, so a busy block is better off without it. Each recorded block has
 * a credit. It earns what thinking for all of its agents would have cost, and pays what its thinks
 * do cost. A block that cannot pay wakes its agents and stops recording. It tries again later, and
 * waits longer after each try that fails.
 *
 * Even a try is costly, so a tree's blocks do not all try at once. A sample of them tries first.
 * The others follow only if a block of the sample is still recorded a few ticks later. */
#ifndef THICKET_ENGINE_RECORDING_POLICY_H
#define THICKET_ENGINE_RECORDING_POLICY_H

#include "eval/recorded_think.h"
#include "state/world.h"

/* For a block that is not recorded, once its `recording_wait` is over. Returns NULL if it should
 * stay so. */
BlockSleep *recording_try(thk_world *world, Block *block);

/* Returns whether the block can pay for a recorded think of these lanes. */
bool recording_pay_for_think(thk_world *world, Block *block, BlockSleep *details, Lanes lanes);

/* Call this after a recorded think, before its places are set. */
void recording_pay_for_places(BlockSleep *details, const Sleepers *sleepers);

/* Wakes the block's agents, and sets the time of its next try. */
void recording_stop(thk_world *world, Block *block);

#endif
