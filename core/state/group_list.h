/* Keeps the list of a group's members, which is sorted by id. */
#ifndef THICKET_STATE_GROUP_LIST_H
#define THICKET_STATE_GROUP_LIST_H

#include "state/world.h"

/* Notes that the entity has come or gone. */
void group_list_note_change(thk_world *world, Group *group, uint32_t slot);
/* Builds the list, or applies the changes that have been noted. */
void group_list_update(thk_world *world, uint32_t number, Arena *scratch);
/* Returns a new list in `heap`, and changes nothing in the group. */
Object *group_list_build(const thk_world *world, uint32_t number, Heap *heap, Arena *scratch);
void group_list_free(Heap *heap, Group *group);

#endif
