/* Wakes the sleeping agents that a change to the world concerns. sleep.h describes sleep. Writing
 * the same value again is no change, so a caller compares the values first if there are sleepers.
 */
#ifndef THICKET_STATE_WAKE_H
#define THICKET_STATE_WAKE_H

#include "state/sleep.h"
#include "state/world.h"

static inline bool has_sleepers(const thk_world *world) {
    return world->sleep && world->sleep->sleeper_count;
}

/* For a change that only the agent itself can see, such as a result or a signal. The lane may be
 * one that has just been taken. */
static inline void wake_agent(thk_world *world, LaneAddress agent) {
    if (world->sleep)
        sleep_wake_lanes(world->sleep, agent / LANE_COUNT, lane_bit(address_lane(agent)));
}

/* A field, a range or a claim of the entity has changed. */
void wake_for_entity(thk_world *world, uint32_t slot);
/* The entity is about to be removed. */
void wake_for_removal(thk_world *world, uint32_t slot);
/* The entity's position or boundary has changed. */
void wake_for_move(thk_world *world, uint32_t slot, Shape before, Shape after);
/* The entity has joined or left the group. */
void wake_for_membership(thk_world *world, uint32_t group, uint32_t slot);
/* Any variable has changed. `slot` is ignored for a variable of the world. */
void wake_for_variable(thk_world *world, const Variable *variable, uint32_t slot);

/* The functions above search the places for several changes at once, and so may leave some agents
 * asleep. This wakes those agents. Call it before the agents think. */
void wake_for_noted_changes(thk_world *world);

#endif
