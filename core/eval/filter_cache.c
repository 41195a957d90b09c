/* Runs a filter once for all agents, and keeps a spatial index of the members that pass. */
#include "eval/filter_cache.h"

#include "geometry/nearest.h"
#include "program/function.h"

struct FilteredGroup {
    FilteredGroup *next;
    const Expr *condition;
    const Object *passed; /* NULL if the filter gave an error */
    NearestIndex index;
};

/* Objects are not allowed, because working on them spends fuel, and this filter runs for no
 * particular agent. */
static bool reads_only_item(const Expr *expr, uint32_t item) {
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (!reads_only_item(expr->operands[i], item)) return false;
    }
    if (expr->type->is_object) return false;
    switch (expr->kind) {
    case EXPR_VARIABLE: return expr->operand_count || expr->variable->storage == STORAGE_WORLD;
    case EXPR_LOCAL: return expr->index == item;
    case EXPR_CALL: return !expr->function->reads_world;
    default: return expr->kind != EXPR_STATE;
    }
}

bool filter_is_same_for_all(const Expr *filter) {
    return reads_only_item(filter->operands[1], filter->index);
}

/* Here each lane stands for a member and not for an agent. So the agents' errors are saved first
 * and restored afterwards. */
static Object *select_members(Tick *tick, const Expr *filter, const Object *members) {
    Object *passed = list_temporary(tick->results, &entity_type, object_count(members));
    Fault faults[LANE_COUNT];
    Lanes error = tick->errors.lanes;
    FOR_EACH_LANE (lane, error) faults[lane] = tick->errors.faults[lane];
    tick->errors.lanes = passed->count = 0;
    for (size_t first = 0; first < object_count(members) && !tick->errors.lanes;
         first += LANE_COUNT) {
        Cell items[LANE_COUNT] = {0};
        size_t count = members->count - first < LANE_COUNT ? members->count - first : LANE_COUNT;
        memcpy(items, &members->cells[first], count * sizeof *items);
        tick->locals[filter->index] = (Values){items, ~(Lanes)0 >> (LANE_COUNT - count)};
        FOR_EACH_LANE (lane,
                       expr_test(tick, filter->operands[1], tick->locals[filter->index].valid).yes)
            passed->cells[passed->count++] = items[lane];
    }
    if (tick->errors.lanes) passed = NULL;
    tick->errors.lanes = error;
    FOR_EACH_LANE (lane, error) tick->errors.faults[lane] = faults[lane];
    return passed;
}

FilteredGroup *filter_cache_get(Tick *tick, const Expr *filter, const Object *members) {
    FilteredGroup *selection = tick->filtered_groups;
    while (selection && selection->condition != filter->operands[1]) selection = selection->next;
    if (!selection) {
        const Object *passed = select_members(tick, filter, members);
        selection = NEW(tick->results, FilteredGroup);
        *selection = (FilteredGroup){tick->filtered_groups, filter->operands[1], passed};
        tick->filtered_groups = selection;
        if (passed)
            boxes_build(&selection->index.boxes, tick->buffers, tick->entities, passed, false);
    }
    return selection->passed ? selection : NULL;
}

void filtered_nearest_each(Tick *tick, FilteredGroup *selection, const Probe *probes, size_t count,
                           Handle *nearest) {
    if (nearest_wants_grid(&selection->index))
        nearest_build_grid(&selection->index, tick->buffers, tick->temporaries, tick->entities,
                           selection->passed);
    nearest_each(&selection->index, tick->buffers, tick->temporaries, tick->entities, true, probes,
                 count, nearest);
}

Object *filtered_nearest(Tick *tick, FilteredGroup *selection, const Probe *probe, size_t most) {
    IdRecords results = {0};
    boxes_search(&selection->index.boxes, tick->buffers, tick->entities, probe, most, &results,
                 tick->temporaries);
    return query_results_nearest(&results, tick->temporaries, tick->entities, most);
}

void filter_cache_clear(Tick *tick) {
    for (; tick->filtered_groups; tick->filtered_groups = tick->filtered_groups->next)
        nearest_free(&tick->filtered_groups->index, tick->buffers);
}
