/* Looks up, saves and restores the ranges of single entities. */
#include "state/ranges.h"

bool range_narrow(const Entities *entities, uint32_t slot, Variable *variable) {
    const Object *ranges =
        entities->columns[COLUMN_RANGES] ? entities->columns[COLUMN_RANGES][slot].object : NULL;
    for (size_t i = 0; i < object_count(ranges); i++) {
        const Cell *range = &ranges->cells[i * VEC_WIDTH];
        if (range[RANGE_VARIABLE].i != range_key(variable)) continue;
        variable->min = range[RANGE_MIN];
        variable->max = range[RANGE_MAX];
        return true;
    }
    return false;
}

const Variable *range_variable(const thk_brain *brain, int64_t key) {
    const Variables *home = key % STORAGE_KINDS == STORAGE_COLUMN ? &brain->columns : &brain->vars;
    size_t at = 0;
    while (range_key(home->items[at]) != key) at++;
    return home->items[at];
}

uint64_t range_signature(const Variable *variable) {
    return (variable_number_type(variable) == &float_type) | variable->has_min << 1 |
           variable->has_max << 2;
}

bool range_assign(Cell *range, uint64_t signature, const Variable *variable) {
    if (!variable || signature != range_signature(variable)) return false;
    range[RANGE_VARIABLE].i = range_key(variable);
    return (variable->has_min || variable->has_max) &&
           (!variable->has_min || variable_in_range(variable, range[RANGE_MIN])) &&
           (!variable->has_max || variable_in_range(variable, range[RANGE_MAX]));
}

/* ---- Saving and restoring ---- */

void ranges_save(StreamWriter *writer, const thk_world *world, const uint32_t *slots,
                 size_t count) {
    const Cell *column = world->entities.columns[COLUMN_RANGES];
    for (size_t i = 0; column && i < count; i++) {
        const Object *ranges = column[slots[i]].object;
        if (!ranges) continue;
        write_number(writer, 1 + i);
        write_number(writer, ranges->count);
        for (const Cell *range = ranges->cells;
             range < &ranges->cells[(size_t)ranges->count * VEC_WIDTH]; range += VEC_WIDTH) {
            const Variable *variable = range_variable(world->brain, range[RANGE_VARIABLE].i);
            write_text(writer, variable->name);
            write_number(writer, range_signature(variable));
            write_number(writer, range[RANGE_MIN].bits);
            write_number(writer, range[RANGE_MAX].bits);
        }
    }
    write_number(writer, 0);
}

static bool restore_range(StreamReader *reader, const thk_brain *brain, Cell *range) {
    const UpdateKey *key = names_find(&brain->update_keys, read_text(reader));
    const Variable *variable = key ? key->variable : NULL;
    uint64_t form = read_number(reader);
    range[RANGE_MIN].bits = read_number(reader);
    range[RANGE_MAX].bits = read_number(reader);
    return range_assign(range, form, variable);
}

void ranges_restore(StreamReader *reader, thk_world *world) {
    for (size_t entity_number = 0;
         (entity_number = read_below(reader, reader->entity_count + 1));) {
        size_t count = read_count(reader);
        Cell ranges[MAX_WIDTH] = {{.object = list_temporary(reader->arena, &vec_type, count)}};
        ranges->object->count = 0;
        while (count--)
            ranges->object->count +=
                restore_range(reader, world->brain,
                              &ranges->object->cells[(size_t)ranges->object->count * VEC_WIDTH]);
        value_store(&world->heap, &polygon_type,
                    &entities_column(world, COLUMN_RANGES)[reader->slots[entity_number - 1]],
                    ranges);
    }
}
