/* The times at which agents with a `think` period think. Such an agent thinks once per period, at
 * an offset that comes from its id. So the thinking of many agents is spread over the period.
 *
 * The column COLUMN_NEXT_THINK has the agent's next time, or 0 for "in the next tick". While an
 * agent sleeps that time falls behind, and it is corrected when it is next read. */
#ifndef THICKET_ENGINE_THINK_PERIODS_H
#define THICKET_ENGINE_THINK_PERIODS_H

#include "state/world.h"

/* A period of 0 means that the agent thinks on every tick. */
void agent_set_think_period(thk_world *world, uint32_t slot, Time period);
/* Makes the agent think in the next tick, whatever its period. */
void agent_think_next_tick(thk_world *world, uint32_t slot);

static inline bool has_think_periods(const thk_world *world) {
    return world->entities.columns[COLUMN_THINK_PERIOD] != NULL;
}

/* The functions below need a world that has periods. */

/* Returns those of `lanes` whose time has come, and gives them their next time. */
Lanes take_due_lanes(thk_world *world, const Block *block, Lanes lanes);
Time agent_think_period(const thk_world *world, uint32_t slot);
/* It is right for an agent that take_due_lanes has seen in this tick. */
Time agent_next_think(const thk_world *world, uint32_t slot);
/* Corrects the times of all sleepers, so that an image does not depend on who sleeps. */
void think_times_catch_up(thk_world *world);

#endif
