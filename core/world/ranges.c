/* An entity's ranges are a list of vecs: the variable, and the two ends as that variable's own
 * cells. */
#include "world/ranges.h"

#include "world/convert.h"
#include "world/request.h"

enum { RANGE_VARIABLE, RANGE_MIN, RANGE_MAX };
enum { STORAGE_KINDS = STORAGE_BLOCK + 1 };

/* No two of a brain's variables have the same. */
static int64_t number_of(const Variable *variable) {
    return (int64_t)variable->offset * STORAGE_KINDS + variable->storage;
}

bool range_narrow(const Entities *entities, uint32_t slot, Variable *variable) {
    const Object *ranges =
        entities->columns[COLUMN_RANGES] ? entities->columns[COLUMN_RANGES][slot].object : NULL;
    for (size_t i = 0; i < object_count(ranges); i++) {
        const Cell *range = &ranges->cells[i * VEC_WIDTH];
        if (range[RANGE_VARIABLE].i != number_of(variable)) continue;
        variable->min = range[RANGE_MIN];
        variable->max = range[RANGE_MAX];
        return true;
    }
    return false;
}

static const char *read_range(thk_workspace *workspace, thk_entry given, Cell *range) {
    Arena *arena = &workspace->temporaries;
    const Names *known = &workspace->tick.world->brain->update_keys;
    const UpdateKey *key = wire_find_name(known, given.key);
    if (!key) return request_unknown(workspace, "field or var", given.key, known);
    const Variable *variable = key->variable;
    if (!variable || !(variable->has_min || variable->has_max))
        return "it is declared without a range";
    if (!wire_is_list(given.value) || given.value.count != 2)
        return wire_mismatch(arena, "[min, max]", given.value);
    range[RANGE_VARIABLE].i = number_of(variable);
    for (size_t end = 0; end < 2; end++) {
        thk_value value = thk_item(given.value, end);
        range[RANGE_MIN + end] = end ? variable->max : variable->min;
        if (wire_is_none(value)) continue;
        if (!(end ? variable->has_max : variable->has_min))
            return "only an end that the declaration has can be narrowed";
        const char *problem = variable_from_wire(workspace->tick.entities, arena, variable, value,
                                                 &range[RANGE_MIN + end]);
        if (problem) return problem;
    }
    bool is_empty =
        variable->has_min && variable->has_max &&
        number_is_less(variable_number_type(variable), range[RANGE_MAX], range[RANGE_MIN]);
    return is_empty ? "it starts above its end" : NULL;
}

const char *ranges_receive(thk_workspace *workspace, uint32_t slot, thk_value given) {
    thk_world *world = workspace->tick.world;
    if (!wire_is_none(given) && !wire_is_map(given))
        return wire_mismatch(&workspace->temporaries, "a map of [min, max]", given);
    Cell ranges[MAX_WIDTH] = {
        {.object = list_temporary(&workspace->temporaries, &vec_type, given.count)}};
    for (size_t i = 0; i < given.count; i++) {
        const char *problem =
            read_range(workspace, given.as.entries[i], &ranges->object->cells[i * VEC_WIDTH]);
        if (problem)
            return wire_under_key(&workspace->temporaries, given.as.entries[i].key, problem);
    }
    value_store(&world->heap, &polygon_type, &entities_column(world, COLUMN_RANGES)[slot], ranges);
    return NULL;
}

/* ---- Images: each entity that has ranges, and for each range its variable's name and type, and
 * its ends ---- */

static const Variable *variable_numbered(const thk_brain *brain, int64_t number) {
    const Variables *home =
        number % STORAGE_KINDS == STORAGE_COLUMN ? &brain->columns : &brain->vars;
    size_t at = 0;
    while (number_of(home->items[at]) != number) at++;
    return home->items[at];
}

/* A saved range fits only a variable with the same kind of number and the same ends. */
static uint64_t form_of(const Variable *variable) {
    return (variable_number_type(variable) == &float_type) | variable->has_min << 1 |
           variable->has_max << 2;
}

void ranges_save(Writer *writer, const thk_world *world, const uint32_t *slots, size_t count) {
    const Cell *column = world->entities.columns[COLUMN_RANGES];
    for (size_t i = 0; column && i < count; i++) {
        const Object *ranges = column[slots[i]].object;
        if (!ranges) continue;
        write_number(writer, 1 + i);
        write_number(writer, ranges->count);
        for (const Cell *range = ranges->cells;
             range < &ranges->cells[(size_t)ranges->count * VEC_WIDTH]; range += VEC_WIDTH) {
            const Variable *variable = variable_numbered(world->brain, range[RANGE_VARIABLE].i);
            write_text(writer, variable->name);
            write_number(writer, form_of(variable));
            write_number(writer, range[RANGE_MIN].bits);
            write_number(writer, range[RANGE_MAX].bits);
        }
    }
    write_number(writer, 0);
}

static bool restore_range(Reader *reader, const thk_brain *brain, Cell *range) {
    const UpdateKey *key = names_find(&brain->update_keys, read_text(reader));
    const Variable *variable = key ? key->variable : NULL;
    uint64_t form = read_number(reader);
    range[RANGE_MIN].bits = read_number(reader);
    range[RANGE_MAX].bits = read_number(reader);
    if (!variable || form != form_of(variable)) return false;
    range[RANGE_VARIABLE].i = number_of(variable);
    return (variable->has_min || variable->has_max) &&
           (!variable->has_min || variable_admits(variable, range[RANGE_MIN])) &&
           (!variable->has_max || variable_admits(variable, range[RANGE_MAX]));
}

void ranges_restore(Reader *reader, thk_world *world) {
    for (size_t place = 0; (place = read_below(reader, reader->entity_count + 1));) {
        size_t count = read_count(reader);
        Cell ranges[MAX_WIDTH] = {{.object = list_temporary(reader->arena, &vec_type, count)}};
        ranges->object->count = 0;
        while (count--)
            ranges->object->count +=
                restore_range(reader, world->brain,
                              &ranges->object->cells[(size_t)ranges->object->count * VEC_WIDTH]);
        value_store(&world->heap, &polygon_type,
                    &entities_column(world, COLUMN_RANGES)[reader->slots[place - 1]], ranges);
    }
}
