#include "base/record.h"
#include "world/world.h"

static void forget_list(thk_world *world, uint32_t tag) {
    TagGroup *group = &world->tags[tag];
    object_release(&world->heap, &entity_list_type, group->list);
    group->list = NULL;
    group->is_listed = false;
}

void tags_assign(thk_world *world, uint32_t slot, const uint64_t *words) {
    for (uint32_t word = 0; word < tags_word_count(world->brain); word++) {
        uint32_t column = world->brain->first_tag_column + word;
        uint64_t bits = words ? words[word] : 0;
        if (!bits && !world->entities.columns[column]) continue;
        Cell *cell = &entities_column(world, column)[slot];
        FOR_EACH_LANE (bit, cell->bits ^ bits) forget_list(world, word * 64 + (uint32_t)bit);
        cell->bits = bits;
    }
}

Object *tags_members(thk_world *world, uint32_t tag, Arena *scratch) {
    TagGroup *group = &world->tags[tag];
    if (group->is_listed) return group->list;
    const Entities *entities = &world->entities;
    Records members = {0};
    for (uint32_t slot = 1; slot < entities->end; slot++) {
        if (tags_has(world, slot, tag))
            PUSH_IN(scratch, members,
                    (Record){entities->ids[slot], {entity_handle(entities, slot)}});
    }
    records_sort(members.items, members.count, scratch);
    Object *list = list_temporary(scratch, &entity_type, members.count);
    for (size_t i = 0; i < members.count; i++) list->cells[i].entity = members.items[i].number;
    group->list = object_retain(&world->heap, &entity_list_type, list);
    group->is_listed = true;
    return group->list;
}

void tags_free(thk_world *world) {
    for (uint32_t tag = 0; tag < world->brain->tags.count; tag++) forget_list(world, tag);
    free(world->tags);
}
