/* Finds the vars and the waiting signals of an entity. Those that its tree uses are in its block,
 * and the others are in the side table. */
#ifndef THICKET_STATE_VARS_H
#define THICKET_STATE_VARS_H

#include "state/side_table.h"

/* The value of any variable, for writing. For a var, the entity must have a block. The value may
 * move when another entity is created or gets a value. Thinking agents must not call this. */
Cell *variable_cells(thk_world *world, const Variable *variable, uint32_t slot);

/* Gives the agent in this lane a row in the side table, and returns its cells. */
Cell *var_side_cells(thk_world *world, const Variable *var, Block *block, unsigned lane);

/* variable_cells for a var or a signal. It is inline because one signal may have many receivers. */
static inline Cell *var_cells(thk_world *world, const Variable *var, Block *block, unsigned lane) {
    const Variable *stored = tree_variable(block->tree, var);
    if (stored) return block_value(block, stored, lane);
    SparseColumn *column = has_lane(block->unread_signals, lane) ? side_column(world, var) : NULL;
    uint32_t row = column ? sparse_row(column, block->slots[lane]) : 0;
    return column && column->slots[row] ? sparse_cells(column, row)
                                        : var_side_cells(world, var, block, lane);
}

/* Moves a lane's var to the side table, unless the var has its default and is not written. `stored`
 * is one of the vars of the block's tree. */
void var_move_to_side(thk_world *world, Block *block, const Variable *stored, unsigned lane);
/* The reverse, if the side table has a value. */
void var_move_from_side(thk_world *world, Block *block, const Variable *stored, unsigned lane);
/* Moves an entity's vars and signals from its old lane to the lane that it has now. */
void vars_follow_agent(thk_world *world, uint32_t slot, LaneAddress old_address);

/* Drops the signals in the side table whose receivers have thought since they arrived. */
void vars_drop_unread_signals(thk_world *world);

#endif
