/* Reads and sets the bits that written.h describes. */
#include "state/written.h"

#include "state/columns.h"
#include "state/vars.h"
#include "value/collection.h"

typedef struct {
    uint64_t *set; /* NULL if the entity has no place for the value */
    size_t index;
} Bit;

static Bit find_bit(const thk_world *world, const Variable *variable, uint32_t slot) {
    if (variable->storage == STORAGE_WORLD) return (Bit){world->written_globals, variable->offset};
    if (variable->storage == STORAGE_COLUMN && world->arrays.written[variable->offset])
        return (Bit){world->arrays.written[variable->offset], slot};
    Block *block = variable->storage == STORAGE_BLOCK ? agent_block(world, slot) : NULL;
    const Variable *stored = block ? tree_variable(block->tree, variable) : NULL;
    if (stored) return (Bit){written_lanes(block, stored), agent_lane(world, slot)};
    const SparseColumn *column = side_column(world, variable);
    uint32_t row = column ? sparse_row(column, slot) : 0;
    return (Bit){column && column->slots[row] ? column->written : NULL, row};
}

bool variable_is_written(const thk_world *world, const Variable *variable, uint32_t slot) {
    Bit bit = find_bit(world, variable, slot);
    return bit.set && bit_set_has(bit.set, bit.index);
}

void variable_set_written(thk_world *world, const Variable *variable, uint32_t slot,
                          bool is_written) {
    Bit bit = find_bit(world, variable, slot);
    if (!bit.set && is_written) {
        variable_cells(world, variable, slot);
        bit = find_bit(world, variable, slot);
    }
    if (bit.set) bit_set_put(bit.set, bit.index, is_written);
}

void rows_set_written(uint64_t *written, const uint32_t *rows, size_t count, bool is_run) {
    for (size_t i = 0; i < count;) {
        bool fills_word = is_run && rows[i] % 64 == 0 && count - i >= 64;
        written[rows[i] / 64] |= fills_word ? UINT64_MAX : UINT64_C(1) << rows[i] % 64;
        i += fills_word ? 64 : 1;
    }
}

bool value_differs_from_default(const thk_world *world, const Variable *variable,
                                const Cell *value) {
    const Type *type = variable->type;
    if (!type->is_object) return memcmp(value, variable->initial, type->width * sizeof(Cell)) != 0;
    /* Constants that share their parts can be too large to compare. They count as changed. */
    return object_deep_size(type, variable->initial->object, FUEL_PER_THINK) > FUEL_PER_THINK ||
           !values_equal(&world->entities, type, value, variable->initial);
}

static void guess_value(thk_world *world, const Variable *variable, uint32_t slot) {
    if (!variable_is_declared(variable)) return;
    variable_set_written(
        world, variable, slot,
        variable->role == ROLE_FIELD ||
            value_differs_from_default(world, variable, variable_value(world, variable, slot)));
}

void written_guess(thk_world *world) {
    const thk_brain *brain = world->brain;
    for (size_t i = 0; i < brain->globals.count; i++)
        guess_value(world, brain->globals.items[i], 0);
    for (uint32_t slot = 1; slot < world->entities.end; slot++) {
        if (!slot_in_use(&world->entities, slot)) continue;
        for (size_t i = 0; i < brain->columns.count; i++) {
            if (column_rows(world, brain->columns.items[i]).cells)
                guess_value(world, brain->columns.items[i], slot);
        }
        const Block *block = agent_block(world, slot);
        for (size_t i = 0; block && i < brain->vars.count; i++)
            guess_value(world, brain->vars.items[i], slot);
        for (size_t i = 0; block && i < block->tree->variables.count; i++)
            guess_value(world, block->tree->variables.items[i], slot);
    }
}
