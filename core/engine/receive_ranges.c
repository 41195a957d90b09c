/* Reads the ranges that the game sends. */
#include "engine/request.h"
#include "state/ranges.h"
#include "state/wake.h"
#include "value/convert.h"

static const char *read_range(thk_workspace *workspace, thk_entry given, Cell *range) {
    Arena *arena = &workspace->temporaries;
    const Names *known = &workspace->world->brain->update_keys;
    const UpdateKey *key = wire_find_name(known, given.key);
    if (!key) return request_describe_unknown(workspace, "field or var", given.key, known);
    const Variable *variable = key->variable;
    if (!variable || !(variable->has_min || variable->has_max))
        return "it is declared without a range";
    if (!wire_is_list(given.value) || given.value.count != 2)
        return wire_mismatch(arena, "[min, max]", given.value);
    range[RANGE_VARIABLE].i = range_key(variable);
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
    thk_world *world = workspace->world;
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
    Cell *stored = &entities_column(world, COLUMN_RANGES)[slot];
    /* The cells hold ints as well as floats, so their bits are compared. */
    if (object_count(stored->object) != given.count ||
        (given.count && memcmp(stored->object->cells, ranges->object->cells,
                               given.count * VEC_WIDTH * sizeof(Cell)) != 0))
        wake_for_entity(world, slot);
    value_store(&world->heap, &polygon_type, stored, ranges);
    return NULL;
}
