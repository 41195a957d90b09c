/* Wakes sleeping agents: by their lanes, their deadlines, their topics and their places. */
#include "state/wake.h"

#include "state/written.h"

void sleep_wake_lanes(Sleep *sleep, uint32_t block, Lanes lanes) {
    if (block >= sleep->capacity) return;
    sleep->sleeper_count -= count_lanes(sleep->blocks[block].asleep & lanes);
    sleep->blocks[block].asleep &= ~lanes;
    bit_set_put(sleep->skipped, block, false);
}

/* ---- Deadlines ---- */

/* Returns the earliest deadline that is left. */
static Time wake_block_at(Sleep *sleep, uint32_t block, Time now) {
    const BlockSleep *details = sleep->blocks[block].details;
    Time earliest = NEVER;
    Lanes due = 0;
    FOR_EACH_LANE (lane, sleep->blocks[block].asleep) {
        Time deadline = details->deadlines[lane], later = deadline <= now ? NEVER : deadline;
        due |= (Lanes)(deadline <= now) << lane;
        earliest = later < earliest ? later : earliest;
    }
    if (due) sleep_wake_lanes(sleep, block, due);
    return earliest;
}

static Time wake_below(Sleep *sleep, size_t item, Time now) {
    Time *earliest = &sleep->earliest[item];
    if (*earliest > now) return *earliest;
    if (item >= sleep->capacity)
        return *earliest = wake_block_at(sleep, (uint32_t)(item - sleep->capacity), now);
    Time left = wake_below(sleep, 2 * item, now), right = wake_below(sleep, 2 * item + 1, now);
    return *earliest = left < right ? left : right;
}

void sleep_wake_at(Sleep *sleep, Time now) { wake_below(sleep, 1, now); }

/* ---- Topics ---- */

static void wake_readers(thk_world *world, uint32_t topic) {
    Sleep *sleep = world->sleep;
    uint64_t *blocks = sleep->topics[topic].blocks;
    for (uint32_t word = 0; word < sleep->capacity / 64; word++) {
        FOR_EACH_LANE (bit, blocks[word]) {
            uint32_t block = word * 64 + (uint32_t)bit;
            BlockSleep *details = sleep->blocks[block].details;
            for (size_t i = 0; details && i < details->topics.count; i++) {
                if (details->topics.items[i].topic != topic) continue;
                sleep_wake_lanes(sleep, block, details->topics.items[i].lanes);
                details->topics.items[i].lanes = 0;
            }
        }
        blocks[word] = 0;
    }
    sleep->topics[topic].has_readers = false;
    sleep->read_group_topics -=
        topic >= TOPIC_OF_FIRST_GROUP && topic < first_global_topic(world->brain);
}

static inline bool has_readers(const thk_world *world, uint32_t topic) {
    return world->sleep->topics[topic].has_readers;
}

static inline void wake_for_topic(thk_world *world, uint32_t topic) {
    if (has_readers(world, topic)) wake_readers(world, topic);
}

/* ---- Entities ---- */

static void wake_for_member(thk_world *world, uint32_t group, const Shape *before,
                            const Shape *after) {
    Sleep *sleep = world->sleep;
    wake_for_topic(world, group_topic(group));
    if (has_readers(world, places_topic(group)) &&
        !places_wake_for_member(&sleep->places, &sleep->search, group, before, after))
        wake_readers(world, places_topic(group));
}

/* Only `send` searches the group of all agents, and it reads nothing but their shapes. */
static void wake_for_change(thk_world *world, uint32_t slot, const Shape *before,
                            const Shape *after) {
    Sleep *sleep = world->sleep;
    const thk_brain *brain = world->brain;
    LaneAddress agent = world->entities.lane_addresses[slot];
    if (sleep_has_sleeper(sleep, agent) && is_agent(world, slot)) wake_agent(world, agent);
    wake_for_topic(world, TOPIC_ANY_ENTITY);
    if (has_readers(world, TOPIC_ENTITY_PLACES) &&
        !places_wake_for_entity(&sleep->places, &sleep->search, slot))
        wake_readers(world, TOPIC_ENTITY_PLACES);
    if (!sleep->read_group_topics) return;
    for (uint32_t word = 0; word < tags_word_count(brain); word++) {
        const Variable *tags = brain->columns.items[brain->first_tag_column + word];
        FOR_EACH_LANE (bit, entity_field(&world->entities, tags, slot)->bits) {
            Shape shape = entity_shape(&world->entities, slot);
            wake_for_member(world, word * 64 + (uint32_t)bit, before ? before : &shape,
                            after ? after : &shape);
        }
    }
    uint32_t agents = agents_group(brain);
    if (before &&
        (has_readers(world, group_topic(agents)) || has_readers(world, places_topic(agents))) &&
        is_agent(world, slot))
        wake_for_member(world, agents, before, after);
}

void wake_for_entity(thk_world *world, uint32_t slot) {
    if (has_sleepers(world)) wake_for_change(world, slot, NULL, NULL);
}

void wake_for_move(thk_world *world, uint32_t slot, Shape before, Shape after) {
    if (!has_sleepers(world)) return;
    if (before.polygon || after.polygon) wake_for_topic(world, TOPIC_BOUNDARIES);
    wake_for_change(world, slot, &before, &after);
}

void wake_for_membership(thk_world *world, uint32_t group, uint32_t slot) {
    if (!has_sleepers(world)) return;
    Shape shape = entity_shape(&world->entities, slot);
    wake_for_member(world, group, &shape, NULL);
    if (group == agents_group(world->brain)) wake_for_topic(world, TOPIC_AGENT_COUNT);
    else wake_for_entity(world, slot);
}

void wake_for_variable(thk_world *world, const Variable *variable, uint32_t slot) {
    if (!has_sleepers(world)) return;
    if (variable->storage == STORAGE_WORLD)
        wake_for_topic(world, global_topic(world->brain, variable));
    else if (variable->storage == STORAGE_COLUMN) wake_for_entity(world, slot);
    else wake_agent(world, world->entities.lane_addresses[slot]);
}
