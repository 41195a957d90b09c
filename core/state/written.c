/* Reads and sets the bits that written.h describes. */
#include "state/written.h"

#include "value/collection.h"

bool variable_is_written(const thk_world *world, const Variable *variable, uint32_t slot) {
    if (variable->storage == STORAGE_WORLD)
        return bit_set_has(world->written_globals, variable->offset);
    if (variable->storage == STORAGE_COLUMN) {
        const uint64_t *written = world->arrays.written[variable->offset];
        return written && bit_set_has(written, slot);
    }
    Block *block = agent_block(world, slot);
    return block && has_lane(*written_lanes(block, variable),
                             address_lane(world->entities.lane_addresses[slot]));
}

void variable_set_written(thk_world *world, const Variable *variable, uint32_t slot,
                          bool is_written) {
    if (variable->storage == STORAGE_WORLD)
        bit_set_put(world->written_globals, variable->offset, is_written);
    else if (variable->storage == STORAGE_COLUMN)
        bit_set_put(world->arrays.written[variable->offset], slot, is_written);
    else
        bit_set_put(written_lanes(agent_block(world, slot), variable),
                    address_lane(world->entities.lane_addresses[slot]), is_written);
}

void column_set_written(thk_world *world, uint32_t column, const uint32_t *slots, size_t count,
                        bool is_run) {
    uint64_t *written = world->arrays.written[column];
    for (size_t i = 0; i < count;) {
        bool fills_word = is_run && slots[i] % 64 == 0 && count - i >= 64;
        written[slots[i] / 64] |= fills_word ? UINT64_MAX : UINT64_C(1) << slots[i] % 64;
        i += fills_word ? 64 : 1;
    }
}

static bool differs_from_default(const thk_world *world, const Variable *variable,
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
            differs_from_default(world, variable, variable_value(world, variable, slot)));
}

void written_guess(thk_world *world) {
    const thk_brain *brain = world->brain;
    for (size_t i = 0; i < brain->globals.count; i++)
        guess_value(world, brain->globals.items[i], 0);
    for (uint32_t slot = 1; slot < world->entities.end; slot++) {
        if (!slot_in_use(&world->entities, slot)) continue;
        for (size_t i = 0; i < brain->columns.count; i++) {
            if (world->entities.columns[i]) guess_value(world, brain->columns.items[i], slot);
        }
        const Block *block = agent_block(world, slot);
        for (size_t i = 0; block && i < brain->vars.count; i++)
            guess_value(world, brain->vars.items[i], slot);
        for (size_t i = 0; block && i < block->tree->variables.count; i++)
            guess_value(world, block->tree->variables.items[i], slot);
    }
}
