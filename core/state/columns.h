/* Stores the fields of entities. A field that many entities have is a dense column, with a value
 * for every slot. A field that few have is a sparse column in the side table, with a row for each
 * entity that was given a value. For example, `hp` is dense in a zone of 10,000 mobs, and the
 * `breath` of its 5 dragons is sparse.
 *
 * A column changes its form as values are written and as the world grows. The built-in columns of
 * value/entities.h and the columns of tags are always dense. */
#ifndef THICKET_STATE_COLUMNS_H
#define THICKET_STATE_COLUMNS_H

#include "state/side_table.h"

/* A column of either form. The row of an entity in a dense column is its slot. */
typedef struct {
    Cell *cells;       /* NULL if there is no column */
    uint64_t *written; /* NULL unless the variable is declared */
    uint32_t count;
} ColumnRows;

/* `variable` is a field, or a var: its column is then the one in the side table. */
ColumnRows column_rows(const thk_world *world, const Variable *variable);

/* Creates the field's column, or makes room in it, for values of `count` entities. */
void column_reserve(thk_world *world, const Variable *field, size_t count);
/* The entity's value, for writing. It may move when another entity is created or gets a value. */
Cell *column_cells(thk_world *world, const Variable *field, uint32_t slot);
/* Gives each entity a row, and returns the rows. The result is `slots` itself, or is in `arena`.
 * Slot 0 gets row 0. */
uint32_t *column_add_rows(thk_world *world, const Variable *field, uint32_t *slots, size_t count,
                          Arena *arena);
/* Makes a dense column sparse, if few entities of a world with `capacity` slots have a value. */
void column_compact(thk_world *world, const Variable *field, size_t capacity);
/* Frees the column, if it exists, with the objects in it. */
void column_free(thk_world *world, const Variable *field);

/* Allocates the table of columns for `brain`, with no column. Does not free the old table. */
void columns_create_table(thk_world *world, const thk_brain *brain);
/* Frees a table that was created for `brain`, but not its columns. */
void columns_free_table(Heap *heap, const EntityArrays *arrays, const thk_brain *brain);
/* Call this before the world's capacity becomes `capacity`. */
void columns_resize(thk_world *world, uint32_t capacity);
/* Gives all fields of the entity their defaults, and removes its rows from the side table. */
void columns_clear_slot(thk_world *world, uint32_t slot);

#endif
