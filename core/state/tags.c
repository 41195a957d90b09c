/* Tags, and the groups of entities that queries go through. */
#include "base/id_sort.h"
#include "state/group_cache.h"
#include "state/spatial_index.h"
#include "state/world.h"
#include "value/convert.h"

void group_invalidate(thk_world *world, uint32_t number) {
    Group *group = &world->groups[number];
    object_release(&world->heap, &entity_list_type, group->list);
    group->list = NULL;
    group->is_listed = false;
    if (group->index) space_invalidate(group->index, &world->heap);
}

void groups_note_moves(thk_world *world, const uint32_t *slots, size_t count) {
    uint32_t agents = agents_group(world->brain);
    for (uint32_t word = 0; word < tags_word_count(world->brain); word++) {
        const Cell *tags = world->entities.columns[world->brain->first_tag_column + word];
        uint64_t moved = 0;
        for (size_t i = 0; tags && i < count; i++) moved |= tags[slots[i]].bits;
        FOR_EACH_LANE (bit, moved) {
            SpaceIndex *index = world->groups[(size_t)word * 64 + bit].index;
            if (index) space_invalidate(index, &world->heap);
        }
    }
    if (world->groups[agents].index) space_invalidate(world->groups[agents].index, &world->heap);
}

void tags_assign(thk_world *world, uint32_t slot, const uint64_t *words) {
    for (uint32_t word = 0; word < tags_word_count(world->brain); word++) {
        uint32_t column = world->brain->first_tag_column + word;
        uint64_t bits = words ? words[word] : 0;
        if (!bits && !world->entities.columns[column]) continue;
        Cell *cell = &entities_column(world, column)[slot];
        FOR_EACH_LANE (bit, cell->bits ^ bits) group_invalidate(world, word * 64 + (uint32_t)bit);
        cell->bits = bits;
    }
}

Object *group_members(GroupCache *cache, uint32_t number, Arena *scratch) {
    thk_world *world = cache->world;
    Group *group = &world->groups[number];
    if (group->is_listed) return group->list;
    const Entities *entities = &world->entities;
    IdRecords members = {0};
    for (uint32_t slot = 1; slot < entities->end; slot++) {
        if (number == agents_group(world->brain) ? is_agent(world, slot)
                                                 : tags_has(&world->view, slot, number))
            PUSH_IN(scratch, members,
                    (IdRecord){entities->ids[slot], {entity_handle(entities, slot)}});
    }
    records_sort(members.items, members.count, scratch);
    Object *list = list_temporary(scratch, &entity_type, members.count);
    for (size_t i = 0; i < members.count; i++) list->cells[i].entity = members.items[i].number;
    group->list = object_retain(&world->heap, &entity_list_type, list);
    group->is_listed = true;
    return group->list;
}

void groups_create(thk_world *world) {
    world->groups = heap_zeroed(&world->heap, (agents_group(world->brain) + 1) * sizeof(Group));
}

void groups_free(thk_world *world) {
    for (uint32_t i = 0; i <= agents_group(world->brain); i++) group_invalidate(world, i);
    heap_free(&world->heap, world->groups, (agents_group(world->brain) + 1) * sizeof(Group));
}

thk_value tags_describe(const WorldView *world, Arena *arena, uint32_t slot) {
    WireArray tags = {0};
    for (uint32_t tag = 0; tag < world->brain->tags.count; tag++) {
        if (tags_has(world, slot, tag))
            PUSH_IN(arena, tags, thk_string(world->brain->tags.items[tag]));
    }
    return wire_array(tags);
}
