#include "library/nodes/ticks/bound_values.h"

#include "eval/assignment.h"
#include "reload/tree_edit.h"

/* The lanes whose new value is a temporary that equals the stored object. Storing a copy would
 * count as a change, and keep the agent awake. */
static Lanes equal_temporaries(Tick *tick, const Variable *cell, Values values, const Site *site) {
    const Cell *stored = tick_variable_cells(tick, cell);
    Lanes equal = 0;
    FOR_EACH_LANE (lane, values.valid) {
        const Cell *value = &values.cells[lane];
        if (stored[lane].object && value->object && value->object->references == OBJECT_TEMPORARY &&
            tick_spend_on(tick, lane, cell->type, value, site) &&
            values_equal(tick->entities, cell->type, &stored[lane], value))
            equal |= lane_bit(lane);
    }
    return equal;
}

static Lanes read_value(Tick *tick, const Node *node, size_t nth, Lanes lanes) {
    const Expr *argument = node->arguments[nth];
    const Variable *cell = node->cells.items[nth];
    Register buffer;
    Values values = expr_eval(tick, argument, lanes, buffer);
    Lanes equal =
        cell->type->is_object ? equal_temporaries(tick, cell, values, &argument->site) : 0;
    values.valid &= ~equal;
    return equal | block_store(tick, cell, values, &argument->site);
}

Lanes bound_values_read(Tick *tick, const Node *node, Lanes lanes) {
    for (size_t i = 0; lanes && node->arguments[i]; i++) lanes = read_value(tick, node, i, lanes);
    return lanes;
}

static bool has_old_value(const NodeEdit *source, const Variable *cell) {
    for (size_t i = 0; source && i < source->cells.count; i++) {
        if (source->cells.items[i]->to == cell) return true;
    }
    return false;
}

void bound_values_adopt(Tick *tick, const Node *node, Lanes lanes, const NodeEdit *source) {
    for (size_t i = 0; node->arguments[i]; i++) {
        const Variable *cell = node->cells.items[i];
        if (has_old_value(source, cell)) continue;
        FOR_EACH_LANE (lane, lanes & ~read_value(tick, node, i, lanes))
            value_store(tick->shared.heap, cell->type, node_value(tick, node, i, lane),
                        cell->initial);
    }
}
