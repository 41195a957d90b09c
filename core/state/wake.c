/* Wakes sleeping agents: by their lanes, their deadlines, their topics and their places. */
#include "state/wake.h"

void sleep_wake_lanes(Sleep *sleep, uint32_t block, Lanes lanes) {
    if (block >= sleep->capacity) return;
    sleep->sleeper_count -= count_lanes(sleep->blocks[block].asleep & lanes);
    sleep->blocks[block].asleep &= ~lanes;
    sleep_set_skipped(sleep, block, false);
}

/* ---- Deadlines ---- */

static void wake_block_at(Sleep *sleep, uint32_t block, Time now) {
    const BlockSleep *details = sleep->blocks[block].details;
    Time earliest = NEVER;
    Lanes due = 0;
    FOR_EACH_LANE (lane, sleep->blocks[block].asleep) {
        assert(details); /* only a recorded block has sleepers */
        Time deadline = details->deadlines[lane];
        if (UNLIKELY(deadline <= now)) due |= lane_bit(lane);
        else lower_time(&earliest, deadline);
    }
    if (due) sleep_wake_lanes(sleep, block, due);
    sleep->earliest[block] = earliest;
    lower_time(&sleep->earliest_by_word[block / 64], earliest);
}

/* The blocks whose deadlines are being prefetched. */
typedef struct {
    size_t count;
    uint32_t items[16];
} Alarms;

static void wake_blocks_at(Sleep *sleep, Alarms *alarms, Time now) {
    for (size_t i = 0; i < alarms->count; i++) {
        const BlockSleep *details = sleep->blocks[alarms->items[i]].details;
        if (details) prefetch_bytes(details->deadlines, sizeof details->deadlines);
    }
    for (size_t i = 0; i < alarms->count; i++) wake_block_at(sleep, alarms->items[i], now);
    alarms->count = 0;
}

static void find_alarms(Sleep *sleep, uint32_t word, Alarms *alarms, Time now) {
    const Time *times = &sleep->earliest[(size_t)word * 64];
    Time earliest = NEVER;
    uint64_t due = 0;
    for (unsigned bit = 0; bit < 64; bit++) {
        if (UNLIKELY(times[bit] <= now)) due |= lane_bit(bit);
        else lower_time(&earliest, times[bit]);
    }
    sleep->earliest_by_word[word] = earliest;
    FOR_EACH_LANE (bit, due) {
        if (alarms->count == COUNT_OF(alarms->items)) wake_blocks_at(sleep, alarms, now);
        alarms->items[alarms->count++] = word * 64 + (uint32_t)bit;
        __builtin_prefetch(&sleep->blocks[word * 64 + bit]);
    }
}

void sleep_wake_at(Sleep *sleep, Time now) {
    if (sleep->earliest_of_all > now) return;
    Alarms alarms = {0};
    for (uint32_t word = 0; word < sleep->capacity / 64; word++) {
        if (sleep->earliest_by_word[word] <= now) find_alarms(sleep, word, &alarms, now);
    }
    wake_blocks_at(sleep, &alarms, now);
    sleep->earliest_of_all = NEVER;
    for (uint32_t word = 0; word < sleep->capacity / 64; word++)
        lower_time(&sleep->earliest_of_all, sleep->earliest_by_word[word]);
}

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
    sleep_set_has_readers(world, topic, false);
}

static inline bool has_readers(const thk_world *world, uint32_t topic) {
    return world->sleep->topics[topic].has_readers;
}

static inline void wake_for_topic(thk_world *world, uint32_t topic) {
    if (has_readers(world, topic)) wake_readers(world, topic);
}

/* ---- Places ---- */

void wake_for_noted_changes(thk_world *world) {
    Sleep *sleep = world->sleep;
    if (!sleep || !sleep->change_count) return;
    FOR_EACH_LANE (i, places_wake(sleep, sleep->changes, sleep->change_count))
        wake_for_topic(world, places_topic(sleep->changes[i].group, sleep->changes[i].is_removal));
    sleep->change_count = 0;
}

static PlaceChange *note_change(thk_world *world) {
    Sleep *sleep = world->sleep;
    if (sleep->change_count == MOST_PLACE_CHANGES) wake_for_noted_changes(world);
    return &sleep->changes[sleep->change_count++];
}

/* ---- Entities ---- */

static void wake_for_slot(thk_world *world, uint32_t slot, bool is_removal) {
    if (has_readers(world, places_topic(ONE_ENTITY, is_removal)))
        *note_change(world) = (PlaceChange){ONE_ENTITY, slot, is_removal};
}

static void wake_for_member(thk_world *world, uint32_t group, const Shape *before,
                            const Shape *after) {
    wake_for_topic(world, group_topic(group));
    uint32_t places = places_topic(group, false);
    if (!has_readers(world, places)) return;
    /* Finding the box around a polygon reads every corner. */
    size_t corners = object_count(before->polygon);
    if (after && after->polygon != before->polygon) corners += object_count(after->polygon);
    if (corners && !sleep_spend(world->sleep, (double)corners)) wake_readers(world, places);
    else place_change_of_member(note_change(world), group, before, after);
}

/* Marks the entity as changed. Returns false if it has had that mark since the last think. */
static bool is_first_change(thk_world *world, uint32_t slot) {
    Sleep *sleep = world->sleep;
    while (sleep->changed.count <= slot / 64)
        PUSH_ON(&world->heap, sleep->changed, (ChangedSlots){0});
    ChangedSlots *slots = &sleep->changed.items[slot / 64];
    uint64_t old = slots->round == sleep->round ? slots->bits : 0;
    *slots = (ChangedSlots){sleep->round, old | lane_bit(slot % 64)};
    return slots->bits != old;
}

/* Only `send` searches the group of all agents, and it reads nothing but their shapes. */
static void wake_for_change(thk_world *world, uint32_t slot, const Shape *before,
                            const Shape *after) {
    Sleep *sleep = world->sleep;
    const thk_brain *brain = world->brain;
    LaneAddress agent = world->entities.lane_addresses[slot];
    if (sleep_has_sleeper(sleep, agent) && is_agent(world, slot)) wake_agent(world, agent);
    wake_for_topic(world, TOPIC_ANY_ENTITY);
    wake_for_slot(world, slot, false);
    if (!sleep->read_group_count) return;
    for (uint32_t word = 0; word < tags_word_count(brain); word++) {
        const Variable *tags = brain->columns.items[brain->first_tag_column + word];
        uint64_t read = sleep->read_groups[word];
        FOR_EACH_LANE (bit, read ? read & entity_field(&world->entities, tags, slot)->bits : 0) {
            Shape shape = entity_shape(&world->entities, slot);
            wake_for_member(world, word * 64 + (uint32_t)bit, before ? before : &shape,
                            after ? after : &shape);
        }
    }
    uint32_t agents = agents_group(brain);
    if (before && bit_set_has(sleep->read_groups, agents) && is_agent(world, slot))
        wake_for_member(world, agents, before, after);
}

void wake_for_entity(thk_world *world, uint32_t slot) {
    if (has_sleepers(world) && is_first_change(world, slot))
        wake_for_change(world, slot, NULL, NULL);
}

void wake_for_removal(thk_world *world, uint32_t slot) {
    wake_for_entity(world, slot);
    if (has_sleepers(world)) wake_for_slot(world, slot, true);
}

void wake_for_move(thk_world *world, uint32_t slot, Shape before, Shape after) {
    if (!has_sleepers(world)) return;
    if (before.polygon || after.polygon) wake_for_topic(world, TOPIC_BOUNDARIES);
    if (fabs(after.point[0].f) + fabs(after.point[1].f) + fabs(after.point[2].f) >= LARGEST_PLACE)
        wake_for_slot(world, slot, true);
    wake_for_change(world, slot, &before, &after);
}

void wake_for_membership(thk_world *world, uint32_t group, uint32_t slot) {
    if (!has_sleepers(world)) return;
    Shape shape = entity_shape(&world->entities, slot);
    wake_for_member(world, group, &shape, NULL);
    if (group == agents_group(world->brain)) {
        wake_for_topic(world, TOPIC_AGENT_COUNT);
    } else {
        wake_for_entity(world, slot);
        wake_for_slot(world, slot, true);
    }
}

void wake_for_variable(thk_world *world, const Variable *variable, uint32_t slot) {
    if (!has_sleepers(world)) return;
    if (variable->storage == STORAGE_WORLD)
        wake_for_topic(world, global_topic(world->brain, variable));
    else if (variable->storage == STORAGE_COLUMN) wake_for_entity(world, slot);
    else wake_agent(world, world->entities.lane_addresses[slot]);
}
