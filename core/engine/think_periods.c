/* Keeps the times that think_periods.h describes. */
#include "engine/think_periods.h"

#include "state/wake.h"

/* The first of the agent's times that is after `time`. */
static Time time_after(const thk_world *world, uint32_t slot, Time period, Time time) {
    Time shift = (Time)((unsigned __int128)(world->entities.ids[slot] * GOLDEN_RATIO_64) *
                            (uint64_t)period >>
                        64);
    return time + period - (time + shift) % period;
}

void agent_set_think_period(thk_world *world, uint32_t slot, Time period) {
    if (!period && !has_think_periods(world)) return;
    Cell *current = &entities_column(world, COLUMN_THINK_PERIOD)[slot];
    Cell *next = &entities_column(world, COLUMN_NEXT_THINK)[slot];
    if (current->i == period) return;
    current->i = period;
    if (next->i) next->i = period ? time_after(world, slot, period, world->now) : 0;
    wake_agent(world, world->entities.lane_addresses[slot]);
}

void agent_think_next_tick(thk_world *world, uint32_t slot) {
    if (has_think_periods(world)) world->arrays.columns[COLUMN_NEXT_THINK][slot].i = 0;
    wake_agent(world, world->entities.lane_addresses[slot]);
}

Time agent_think_period(const thk_world *world, uint32_t slot) {
    return world->entities.columns[COLUMN_THINK_PERIOD][slot].i;
}

Time agent_next_think(const thk_world *world, uint32_t slot) {
    return world->entities.columns[COLUMN_NEXT_THINK][slot].i;
}

/* If the agent has slept past its time, this gives it the time that it would have had awake. */
static Time catch_up(thk_world *world, uint32_t slot) {
    Cell *next = &world->arrays.columns[COLUMN_NEXT_THINK][slot];
    Time period = agent_think_period(world, slot);
    if (next->i && next->i <= world->last_think && period)
        next->i = time_after(world, slot, period, world->last_think);
    return next->i;
}

Lanes take_due_lanes(thk_world *world, const Block *block, Lanes lanes) {
    Cell *next = world->arrays.columns[COLUMN_NEXT_THINK];
    Lanes due = 0;
    FOR_EACH_LANE (lane, lanes) due |= (Lanes)(next[block->slots[lane]].i <= world->now) << lane;
    FOR_EACH_LANE (lane, due) {
        uint32_t slot = block->slots[lane];
        Time period = agent_think_period(world, slot);
        if (catch_up(world, slot) > world->now) due &= ~lane_bit(lane);
        else if (period) next[slot].i = time_after(world, slot, period, world->now);
    }
    return due;
}

void think_times_catch_up(thk_world *world) {
    for (uint32_t slot = 1; slot < world->entities.end; slot++) catch_up(world, slot);
}
