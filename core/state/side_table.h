/* The side table has the values that are neither in a dense column nor in a block: the fields that
 * few entities have, and the vars and signals that an agent's tree does not use. It has one sparse
 * column for each such variable. Agents may read it while they think, but never write it.
 *
 * The sparse columns that have a row for one entity form two lists: its signals, and its other
 * values. So removing the entity, or dropping its signals, visits only those columns. A world has
 * no side table until the first value needs one. */
#ifndef THICKET_STATE_SIDE_TABLE_H
#define THICKET_STATE_SIDE_TABLE_H

#include "state/world.h"

typedef enum { SIDE_VALUES, SIDE_SIGNALS, SIDE_LISTS } SideList;

typedef struct SideTable {
    SparseColumn **columns;             /* by Variable.number; NULL where there is none */
    SparseColumn *(*first)[SIDE_LISTS]; /* by slot: the heads of the entity's lists */
    VECTOR(uint32_t) signalled_blocks;  /* the indexes of the blocks with `unread_signals` */
} SideTable;

/* NULL if the variable has no sparse column. */
static inline SparseColumn *side_column(const thk_world *world, const Variable *variable) {
    return world->arrays.side ? world->arrays.side->columns[variable->number] : NULL;
}

/* Returns the variable's sparse column with room for `count` entities, and creates it if
 * necessary. */
SparseColumn *side_reserve(thk_world *world, const Variable *variable, size_t count);
/* Returns the entity's row. A new row has the default, and the other rows of the column may move.
 */
uint32_t side_add_row(thk_world *world, const Variable *variable, uint32_t slot);
/* About the memory that one row needs, with its share of the free rows. */
size_t side_bytes_per_value(const Variable *variable);
/* Removes the entity's rows in one of its lists. */
void side_remove_rows(thk_world *world, uint32_t slot, SideList list);
/* Frees the variable's sparse column, if it exists, with the objects in it. */
void side_free_column(thk_world *world, const Variable *variable);
/* Call this when the world gets more slots. */
void side_resize(thk_world *world, size_t old_capacity, size_t capacity);
/* In a reload: gives each column the place that its `variable` has in the new brain. */
void side_renumber(thk_world *world, const thk_brain *brain);

#endif
