/* Learns of the changes to groups, and passes them on to their lists and indexes. */
#include "state/group_cache.h"
#include "state/group_list.h"
#include "state/spatial_index.h"
#include "state/wake.h"
#include "value/collection.h"

void groups_create(thk_world *world) {
    const thk_brain *brain = world->brain;
    if (!world->group_cache) world->group_cache = heap_zeroed(&world->heap, sizeof(GroupCache));
    *world->group_cache =
        (GroupCache){world, 0, heap_zeroed(&world->heap, tags_word_count(brain) * sizeof(uint64_t)),
                     .objects = &world->heap, .buffers = &world->heap};
    world->groups = heap_zeroed(&world->heap, (agents_group(brain) + 1) * sizeof(Group));
    world->groups[agents_group(brain)].size = world->view.agent_count;
    for (uint32_t slot = 1; slot < world->entities.end; slot++) {
        for (size_t word = 0; word < tags_word_count(brain); word++) {
            const Cell *tags = world->entities.columns[brain->first_tag_column + word];
            FOR_EACH_LANE (bit, tags ? tags[slot].bits : 0) world->groups[word * 64 + bit].size++;
        }
    }
}

void groups_free(thk_world *world) {
    size_t count = agents_group(world->brain) + 1;
    for (Group *group = world->groups; group < world->groups + count; group++) {
        group_list_free(&world->heap, group);
        if (group->index) space_free(&world->heap, group->index);
    }
    heap_free(&world->heap, world->groups, count * sizeof(Group));
    heap_free(&world->heap, world->group_cache->uses, count * sizeof(GroupUse));
    heap_free(&world->heap, world->group_cache->followed_tags,
              tags_word_count(world->brain) * sizeof(uint64_t));
}

size_t group_size(const GroupCache *cache, uint32_t number) {
    return cache->world->groups[number].size;
}

static Object *own_members(GroupCache *reader, uint32_t number, Arena *scratch) {
    Group *own = &reader->own_groups[number];
    if (!own->is_listed)
        own->list = group_list_build(reader->world, number, reader->objects, scratch);
    own->is_listed = true;
    return own->list;
}

Object *group_members(GroupCache *cache, uint32_t number, Arena *scratch) {
    const Group *group = &cache->world->groups[number];
    if (cache->own_groups) cache->uses[number].list = 1;
    if (group->is_listed && !group->unlisted.count) return group->list;
    if (cache->own_groups) return own_members(cache, number, scratch);
    group_list_update(cache->world, number, scratch);
    return group->list;
}

/* Every change to a group passes through here. `before` is NULL if the member has come, and `after`
 * is NULL if it has gone. With both, the member has moved or has a new boundary. */
static void member_changed(thk_world *world, uint32_t number, uint32_t slot, const Shape *before,
                           const Shape *after) {
    Group *group = &world->groups[number];
    if (!before || !after) {
        group->size = after ? group->size + 1 : group->size - 1;
        group_list_note_change(world, group, slot);
    }
    if (group->index) space_note_change(world, number, slot, before, after);
}

void group_note_membership(thk_world *world, uint32_t number, uint32_t slot, bool has_joined) {
    Shape shape = entity_shape(&world->entities, slot);
    wake_for_membership(world, number, slot);
    member_changed(world, number, slot, has_joined ? NULL : &shape, has_joined ? &shape : NULL);
}

/* ---- Moves ---- */

void group_follow(thk_world *world, uint32_t number, bool starts) {
    Group *group = &world->groups[number];
    group->followers = starts ? group->followers + 1 : group->followers - 1;
    world->group_cache->followers =
        starts ? world->group_cache->followers + 1 : world->group_cache->followers - 1;
    if (number == agents_group(world->brain)) return;
    uint64_t *word = &world->group_cache->followed_tags[number / 64];
    *word = group->followers ? *word | lane_bit(number % 64) : *word & ~lane_bit(number % 64);
}

/* Which followed tags of one word any of these entities has. */
static uint64_t followed_tags(const thk_world *world, const uint32_t *slots, size_t count,
                              uint32_t word) {
    const Cell *tags = world->entities.columns[world->brain->first_tag_column + word];
    uint64_t followed = world->group_cache->followed_tags[word], found = 0;
    for (size_t i = 0; tags && followed && i < count; i++) found |= tags[slots[i]].bits;
    return found & followed;
}

static bool has_followed_agent(const thk_world *world, const uint32_t *slots, size_t count) {
    if (!world->groups[agents_group(world->brain)].followers) return false;
    for (size_t i = 0; i < count; i++) {
        if (is_agent(world, slots[i])) return true;
    }
    return false;
}

bool groups_follow_any(const thk_world *world, const uint32_t *slots, size_t count) {
    if (!world->group_cache->followers) return false;
    for (uint32_t word = 0; word < tags_word_count(world->brain); word++) {
        if (followed_tags(world, slots, count, word)) return true;
    }
    return has_followed_agent(world, slots, count);
}

void move_begin(thk_world *world, uint32_t slot, Move *move) {
    Shape shape = entity_shape(&world->entities, slot);
    move->slot = slot;
    cells_copy(move->point, shape.point, VEC_WIDTH);
    move->polygon = object_retain(&world->heap, &polygon_type, (Object *)shape.polygon);
}

void move_end(thk_world *world, const Move *move) {
    Shape after = entity_shape(&world->entities, move->slot);
    move_end_compared(world, move,
                      !values_identical(&vec_type, move->point, after.point) ||
                          !values_equal(&world->entities, &polygon_type,
                                        &(Cell){.object = move->polygon},
                                        &(Cell){.object = (Object *)after.polygon}));
}

void move_end_compared(thk_world *world, const Move *move, bool has_moved) {
    uint32_t slot = move->slot;
    Shape before = {move->point, move->polygon}, after = entity_shape(&world->entities, slot);
    if (has_moved) {
        wake_for_move(world, slot, before, after);
        for (uint32_t word = 0; word < tags_word_count(world->brain); word++) {
            FOR_EACH_LANE (bit, followed_tags(world, &slot, 1, word))
                member_changed(world, word * 64 + (uint32_t)bit, slot, &before, &after);
        }
        if (has_followed_agent(world, &slot, 1))
            member_changed(world, agents_group(world->brain), slot, &before, &after);
    }
    object_release(&world->heap, &polygon_type, move->polygon);
}
