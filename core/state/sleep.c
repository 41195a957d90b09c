/* Keeps the sleepers of a world, and what they depend on. */
#include "state/sleep.h"

#include "program/node.h"

bool topics_add(Topics *topics, uint32_t topic, Lanes lanes) {
    size_t at = 0, unused = topics->count;
    for (; at < topics->count && topics->items[at].topic != topic; at++) {
        if (!topics->items[at].lanes) unused = at;
    }
    if (at == topics->count) {
        at = unused;
        if (at == MOST_TOPICS) return false;
        topics->count += at == topics->count;
        topics->items[at].topic = topic;
        topics->items[at].lanes = 0;
    }
    topics->items[at].lanes |= lanes;
    return true;
}

/* ---- The arrays by block ---- */

static Time *add_times(Heap *heap, Time *times, size_t old_count, size_t count) {
    times = heap_resize(heap, times, old_count * sizeof(Time), count * sizeof(Time));
    for (size_t i = old_count; i < count; i++) times[i] = NEVER;
    return times;
}

static void resize(Sleep *sleep, Heap *heap, size_t capacity) {
    size_t old = sleep->capacity;
    sleep->blocks = heap_resize(heap, sleep->blocks, old * sizeof *sleep->blocks,
                                capacity * sizeof *sleep->blocks);
    sleep->skipped = heap_resize(heap, sleep->skipped, bit_set_bytes(old), bit_set_bytes(capacity));
    sleep->skipped_words = heap_resize(heap, sleep->skipped_words, bit_set_bytes(old / 64),
                                       bit_set_bytes(capacity / 64));
    for (size_t i = 0; i < sleep->topic_count; i++) {
        if (sleep->topics[i].blocks)
            sleep->topics[i].blocks = heap_resize(heap, sleep->topics[i].blocks, bit_set_bytes(old),
                                                  bit_set_bytes(capacity));
    }
    sleep->earliest = add_times(heap, sleep->earliest, old, capacity);
    sleep->earliest_by_word = add_times(heap, sleep->earliest_by_word, old / 64, capacity / 64);
    sleep->capacity = capacity;
}

static size_t group_set_bytes(const thk_brain *brain) {
    return bit_set_bytes(agents_group(brain) + 1);
}

Sleep *sleep_reserve(thk_world *world) {
    Sleep *sleep = world->sleep;
    if (!sleep) {
        sleep = heap_zeroed(&world->heap, sizeof *sleep);
        sleep->topic_count = first_global_topic(world->brain) + world->brain->global_cells;
        sleep->topics = heap_zeroed(&world->heap, sleep->topic_count * sizeof *sleep->topics);
        sleep->read_groups = heap_zeroed(&world->heap, group_set_bytes(world->brain));
        sleep->trees = heap_zeroed(&world->heap, world->brain->trees.count * sizeof(TreeSleep));
    }
    size_t capacity = sleep->capacity ? sleep->capacity : 64;
    while (capacity < world->blocks.count) capacity *= 2;
    if (capacity > sleep->capacity) resize(sleep, &world->heap, capacity);
    return world->sleep = sleep;
}

void sleep_free(thk_world *world) {
    Sleep *sleep = world->sleep;
    Heap *heap = &world->heap;
    if (!sleep) return;
    for (uint32_t i = 0; i < sleep->capacity; i++) sleep_stop_recording(world, i);
    places_free(&sleep->places, heap);
    for (size_t i = 0; i < sleep->topic_count; i++)
        heap_free(heap, sleep->topics[i].blocks, bit_set_bytes(sleep->capacity));
    heap_free(heap, sleep->topics, sleep->topic_count * sizeof *sleep->topics);
    heap_free(heap, sleep->trees, world->brain->trees.count * sizeof(TreeSleep));
    heap_free(heap, sleep->earliest, sleep->capacity * sizeof(Time));
    heap_free(heap, sleep->earliest_by_word, sleep->capacity / 64 * sizeof(Time));
    heap_free(heap, sleep->read_groups, group_set_bytes(world->brain));
    FREE_ON(heap, sleep->changed);
    heap_free(heap, sleep->skipped_words, bit_set_bytes(sleep->capacity / 64));
    heap_free(heap, sleep->skipped, bit_set_bytes(sleep->capacity));
    heap_free(heap, sleep->blocks, sleep->capacity * sizeof *sleep->blocks);
    heap_free(heap, sleep, sizeof *sleep);
    world->sleep = NULL;
}

/* ---- One block ---- */

static void list_fields_of_expression(OwnFields *fields, const Expr *expr) {
    if (!expr || fields->count == MOST_OWN_FIELDS) return;
    for (size_t i = 0; i < expr->operand_count; i++)
        list_fields_of_expression(fields, expr->operands[i]);
    if (expr->kind != EXPR_VARIABLE || expr->operand_count ||
        expr->variable->storage != STORAGE_COLUMN)
        return;
    size_t at = 0;
    while (at < fields->count && fields->items[at] != expr->variable) at++;
    if (at == fields->count) fields->items[fields->count++] = expr->variable;
}

static void list_fields_of_node(OwnFields *fields, const Node *node) {
    for (size_t i = 0; i < node->argument_count; i++)
        list_fields_of_expression(fields, node->arguments[i]);
    FOR_EACH_CHILD (child, node) list_fields_of_node(fields, child);
}

BlockSleep *sleep_start_recording(thk_world *world, const Block *block) {
    Sleep *sleep = sleep_reserve(world);
    TreeSleep *tree = &sleep->trees[block->tree->index];
    OwnFields *fields = &tree->own_fields;
    if (!fields->is_listed) list_fields_of_node(fields, block->tree->root);
    fields->is_listed = true;
    BlockSleep *details = heap_zeroed(&world->heap, sizeof *details);
    details->tree = block->tree->index;
    tree->recorded_blocks++;
    return sleep->blocks[block->index].details = details;
}

void sleep_stop_recording(thk_world *world, uint32_t block) {
    Sleep *sleep = world->sleep;
    BlockSleep *details = sleep && block < sleep->capacity ? sleep->blocks[block].details : NULL;
    if (!details) return;
    sleep_wake_lanes(sleep, block, ~(Lanes)0);
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        for (size_t kind = 0; kind < PLACE_KINDS; kind++)
            sleep->place_count -= details->places[lane][kind].count;
    }
    sleep->trees[details->tree].recorded_blocks--;
    heap_free(&world->heap, details, sizeof *details);
    sleep->blocks[block].details = NULL;
}

void sleep_add_sleepers(Sleep *sleep, const Block *block, Lanes lanes, Time earliest) {
    Lanes *asleep = &sleep->blocks[block->index].asleep;
    sleep->sleeper_count += count_lanes(lanes & ~*asleep);
    *asleep |= lanes;
    sleep_set_skipped(sleep, block->index, !(block->occupied & ~*asleep));
    lower_time(&sleep->earliest[block->index], earliest);
    lower_time(&sleep->earliest_by_word[block->index / 64], earliest);
    lower_time(&sleep->earliest_of_all, earliest);
}

void sleep_set_has_readers(thk_world *world, uint32_t topic, bool has_readers) {
    Sleep *sleep = world->sleep;
    sleep->topics[topic].has_readers = has_readers;
    if (topic < TOPIC_OF_FIRST_GROUP || topic >= first_global_topic(world->brain)) return;
    uint32_t group = (topic - TOPIC_OF_FIRST_GROUP) / 2;
    bool is_read = sleep->topics[group_topic(group)].has_readers ||
                   sleep->topics[places_topic(group, false)].has_readers;
    sleep->read_group_count += (size_t)is_read - bit_set_has(sleep->read_groups, group);
    bit_set_put(sleep->read_groups, group, is_read);
}

void sleep_index_topics(thk_world *world, uint32_t block) {
    Sleep *sleep = world->sleep;
    const Topics *topics = &sleep->blocks[block].details->topics;
    for (size_t i = 0; i < topics->count; i++) {
        uint32_t topic = topics->items[i].topic;
        if (!topics->items[i].lanes) continue;
        if (!sleep->topics[topic].blocks)
            sleep->topics[topic].blocks = heap_zeroed(&world->heap, bit_set_bytes(sleep->capacity));
        bit_set_put(sleep->topics[topic].blocks, block, true);
        sleep_set_has_readers(world, topic, true);
    }
}

/* A stamp that is used again makes an old entry look current, which only wakes its agent too
 * often. */
void sleep_set_places(thk_world *world, LaneAddress agent, const Place *places, size_t count) {
    Sleep *sleep = world->sleep;
    BlockSleep *details = sleep->blocks[agent / LANE_COUNT].details;
    unsigned lane = address_lane(agent);
    PlaceKind kind = place_kind(places);
    uint32_t old_count = details->places[lane][kind].count;
    sleep->last_stamp = sleep->last_stamp % ((UINT32_C(1) << STAMP_BITS) / PLACE_KINDS - 1) + 1;
    uint32_t stamp = details->places[lane][kind].stamp = sleep->last_stamp * PLACE_KINDS + kind;
    details->places[lane][kind].count = (uint32_t)count;
    sleep->place_count += count - old_count;
    for (size_t i = 0; i < count; i++)
        places_add(sleep, &world->heap, &places[i], agent, stamp, old_count != 0);
}

void sleep_end_think(thk_world *world) {
    /* Testing this many entries takes about as long as one think. */
    enum { WORK_PER_SLEEPER = 8, SPARE_ENTRIES = 256 };
    Sleep *sleep = world->sleep;
    sleep->round++;
    sleep->work_left = WORK_PER_SLEEPER * sleep->sleeper_count + SPARE_ENTRIES;
    if (sleep->places.entry_count > 2 * sleep->place_count + SPARE_ENTRIES)
        places_sweep(&sleep->places, &world->heap, sleep);
}
