/* Builds a group's list from all entities, or edits the list for the members that changed. */
#include "state/group_list.h"

#include "value/collection.h"

/* Building reads every slot of the world. So the number of changes at which building is cheaper
 * than editing depends on the size of the world, and not on the size of the group. */
enum { SLOTS_PER_CHANGE = 32, FEW_CHANGES = 8 };

void group_list_free(Heap *heap, Group *group) {
    FREE_ON(heap, group->unlisted);
    object_release(heap, &entity_list_type, group->list);
    group->list = NULL;
    group->is_listed = false;
}

void group_list_note_change(thk_world *world, Group *group, uint32_t slot) {
    const Entities *entities = &world->entities;
    if (!group->is_listed) return;
    if (group->unlisted.count < FEW_CHANGES + entities->end / SLOTS_PER_CHANGE) {
        PUSH_ON(&world->heap, group->unlisted,
                (IdRecord){entities->ids[slot], {entity_handle(entities, slot)}});
        return;
    }
    group_list_free(&world->heap, group);
}

static bool is_member(const thk_world *world, uint32_t number, uint32_t slot) {
    return number == agents_group(world->brain) ? is_agent(world, slot)
                                                : tags_has(&world->view, slot, number);
}

Object *group_list_build(const thk_world *world, uint32_t number, Heap *heap, Arena *scratch) {
    const Entities *entities = &world->entities;
    IdRecords members = {0};
    RESERVE_IN(scratch, members, world->groups[number].size);
    for (uint32_t slot = 1; slot < entities->end; slot++) {
        if (is_member(world, number, slot))
            PUSH_IN(scratch, members,
                    (IdRecord){entities->ids[slot], {entity_handle(entities, slot)}});
    }
    if (!members.count) return NULL;
    records_sort(members.items, members.count, scratch);
    Object *list = object_create(heap, &entity_list_type, members.count);
    for (size_t i = 0; i < members.count; i++) list->cells[i].entity = members.items[i].number;
    return list;
}

/* The index of the first member whose id is not below `id`. The slot of a removed entity may have
 * another id by now, so the id of such a member comes from `ids_by_handle`. */
static size_t find_place(const Entities *entities, const Object *list,
                         const IdRecords *ids_by_handle, uint64_t id) {
    size_t low = 0, high = object_count(list);
    while (low < high) {
        size_t middle = (low + high) / 2;
        Handle member = list->cells[middle].entity;
        uint64_t own = entity_if_alive(entities, member)
                           ? entities->ids[handle_slot(member)]
                           : records_find(ids_by_handle, member)->number;
        if (own < id) low = middle + 1;
        else high = middle;
    }
    return low;
}

static void edit_list(thk_world *world, uint32_t number, Arena *scratch) {
    const Entities *entities = &world->entities;
    Group *group = &world->groups[number];
    IdRecords *changes = &group->unlisted, ids_by_handle = {0};
    for (size_t i = 0; i < changes->count; i++)
        PUSH_IN(scratch, ids_by_handle,
                (IdRecord){changes->items[i].number, {changes->items[i].id}});
    records_sort(ids_by_handle.items, ids_by_handle.count, scratch);
    /* An id can have changed many times, and with several handles. Only the last handle can be a
     * member now. A memory limit may stop this function, so the changes are copied first. */
    IdRecords latest = {0};
    for (size_t i = 0; i < changes->count; i++) PUSH_IN(scratch, latest, changes->items[i]);
    records_sort_unique(&latest, scratch);

    EntryEdits edits = {0};
    for (size_t i = 0; i < latest.count; i++) {
        IdRecord change = latest.items[i];
        size_t at = find_place(entities, group->list, &ids_by_handle, change.id);
        Handle listed = at < object_count(group->list) ? group->list->cells[at].entity : 0;
        const IdRecord *old = records_find(&ids_by_handle, listed);
        bool was_in = old && old->number == change.id;
        bool is_in = entity_if_alive(entities, change.number) &&
                     is_member(world, number, handle_slot(change.number));
        if (was_in && is_in && listed == change.number) continue;
        if (is_in) PUSH_IN(scratch, edits, (EntryEdit){at, true, {{.entity = change.number}}});
        if (was_in) PUSH_IN(scratch, edits, (EntryEdit){at, false});
    }
    Cell list = {.object = group->list};
    collection_edit(&world->heap, &entity_list_type, &list, &edits);
    group->list = list.object;
    changes->count = 0;
}

void group_list_update(thk_world *world, uint32_t number, Arena *scratch) {
    Group *group = &world->groups[number];
    if (group->is_listed) edit_list(world, number, scratch);
    else group->list = group_list_build(world, number, &world->heap, scratch);
    group->is_listed = true;
    assert(object_count(group->list) == group->size);
}
