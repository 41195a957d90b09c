/* Moves vars and signals between blocks and the side table. */
#include "state/vars.h"

#include "state/columns.h"
#include "state/written.h"

static void note_unread_signal(thk_world *world, Block *block, unsigned lane) {
    if (!block->unread_signals)
        PUSH_ON(&world->heap, world->arrays.side->signalled_blocks, block->index);
    block->unread_signals |= lane_bit(lane);
}

Cell *var_side_cells(thk_world *world, const Variable *var, Block *block, unsigned lane) {
    uint32_t row = side_add_row(world, var, block->slots[lane]);
    if (var->role == ROLE_SIGNAL) note_unread_signal(world, block, lane);
    return sparse_cells(side_column(world, var), row);
}

const Cell *variable_value(const thk_world *world, const Variable *variable, uint32_t slot) {
    if (variable->storage != STORAGE_BLOCK) return view_value(&world->view, variable, slot);
    const Block *block = agent_block(world, slot);
    return block ? block_read(block, &world->entities, variable, agent_lane(world, slot))
                 : variable->initial;
}

Cell *variable_cells(thk_world *world, const Variable *variable, uint32_t slot) {
    if (variable->storage == STORAGE_WORLD) return &world->globals[variable->offset];
    if (variable->storage == STORAGE_COLUMN) return column_cells(world, variable, slot);
    Block *block = address_block(&world->blocks, world->entities.lane_addresses[slot]);
    return var_cells(world, variable, block, agent_lane(world, slot));
}

/* ---- Moving. A move leaves the default behind, and changes no reference count. ---- */

static void move_value(const Variable *var, Cell *to, Cell *from) {
    cells_copy(to, from, var->type->width);
    cells_copy(from, var->initial, var->type->width);
}

static bool is_written(Block *block, const Variable *stored, unsigned lane) {
    return variable_is_declared(stored) && has_lane(*written_lanes(block, stored), lane);
}

void var_move_to_side(thk_world *world, Block *block, const Variable *stored, unsigned lane) {
    const Variable *var = stored->original;
    Cell *value = block_value(block, stored, lane);
    bool was_written = is_written(block, stored, lane);
    if (!was_written && memcmp(value, var->initial, var->type->width * sizeof(Cell)) == 0) return;
    move_value(var, var_side_cells(world, var, block, lane), value);
    SparseColumn *column = side_column(world, var);
    bit_set_put(column->written, sparse_row(column, block->slots[lane]), was_written);
}

void var_move_from_side(thk_world *world, Block *block, const Variable *stored, unsigned lane) {
    SparseColumn *column = side_column(world, stored->original);
    uint32_t row = column ? sparse_row(column, block->slots[lane]) : 0;
    if (!column || !column->slots[row]) return;
    move_value(stored, block_value(block, stored, lane), sparse_cells(column, row));
    if (bit_set_has(column->written, row)) *written_lanes(block, stored) |= lane_bit(lane);
    bit_set_put(column->written, row, false);
}

void vars_follow_agent(thk_world *world, uint32_t slot, LaneAddress old_address) {
    Block *old = address_block(&world->blocks, old_address), *block = agent_block(world, slot);
    unsigned old_lane = address_lane(old_address), lane = agent_lane(world, slot);
    const Variables *old_vars = &old->tree->vars->all, *vars = &block->tree->vars->all;
    for (size_t i = 0; i < old_vars->count; i++) {
        if (!tree_variable(block->tree, old_vars->items[i]->original))
            var_move_to_side(world, old, old_vars->items[i], old_lane);
    }
    for (size_t i = 0; i < vars->count; i++) {
        const Variable *to = vars->items[i], *from = tree_variable(old->tree, to->original);
        if (!from) {
            var_move_from_side(world, block, to, lane);
            continue;
        }
        move_value(to, block_value(block, to, lane), block_value(old, from, old_lane));
        if (is_written(old, from, old_lane)) *written_lanes(block, to) |= lane_bit(lane);
    }
    block->signalled |= (Lanes)has_lane(old->signalled, old_lane) << lane;
    if (has_lane(old->unread_signals, old_lane)) note_unread_signal(world, block, lane);
}

void vars_drop_unread_signals(thk_world *world) {
    SideTable *side = world->arrays.side;
    if (!side) return;
    size_t kept = 0;
    for (size_t i = 0; i < side->signalled_blocks.count; i++) {
        Block *block = world->blocks.all[side->signalled_blocks.items[i]];
        if (!block) continue;
        FOR_EACH_LANE (lane, block->unread_signals & ~block->signalled)
            side_remove_rows(world, block->slots[lane], SIDE_SIGNALS);
        block->unread_signals &= block->signalled;
        if (block->unread_signals) side->signalled_blocks.items[kept++] = block->index;
    }
    side->signalled_blocks.count = kept;
}
