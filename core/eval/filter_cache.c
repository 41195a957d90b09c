/* Runs a filter once for all agents, and builds the spatial indexes of lists. */
#include "eval/filter_cache.h"

#include "geometry/nearest.h"
#include "program/function.h"
#include "state/tick_cache.h"

struct FilteredGroup {
    FilteredGroup *next; /* of those that have an index */
    bool is_known;       /* the filter has run, or the list has been added */
    size_t searches;
    const Object *passed; /* NULL if the filter gave an error, or the list has no index yet */
    NearestIndex index;
};

static FilteredGroup *find_entry(Tick *tick, uint64_t kind, const void *address, uint32_t tag) {
    uint64_t key[] = {kind, (uintptr_t)address, tag};
    return tick_cache_entry(tick, key, COUNT_OF(key), sizeof(FilteredGroup));
}

static void build_index(Tick *tick, FilteredGroup *entry, const Object *passed) {
    entry->passed = passed;
    entry->next = tick->cache->filtered_groups;
    tick->cache->filtered_groups = entry;
    boxes_build(&entry->index.boxes, tick->buffers, tick->entities, passed, false);
}

/* ---- Filters that are the same for all ---- */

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

/* Here each lane stands for a member and not for an agent. So the agents' errors and dependencies
 * are set aside, and restored afterwards. */
static Object *select_members(Tick *tick, const Expr *filter, const Object *members) {
    Object *passed = list_temporary(tick->results, &entity_type, object_count(members));
    Fault faults[LANE_COUNT];
    Lanes error = tick->errors.lanes;
    FOR_EACH_LANE (lane, error) faults[lane] = tick->errors.faults[lane];
    struct Dependencies *dependencies = tick->cursor.dependencies;
    tick->cursor.dependencies = NULL;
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
    tick->cursor.dependencies = dependencies;
    tick->errors.lanes = error;
    FOR_EACH_LANE (lane, error) tick->errors.faults[lane] = faults[lane];
    return passed;
}

FilteredGroup *filter_cache_get(Tick *tick, const Expr *filter, const Object *members) {
    FilteredGroup *entry =
        find_entry(tick, CACHED_FILTER, filter->operands[1], filter->operands[0]->index);
    if (!entry->is_known) {
        const Object *passed = select_members(tick, filter, members);
        entry->is_known = true;
        if (passed) build_index(tick, entry, passed);
    }
    return entry->passed ? entry : NULL;
}

/* ---- Other lists ---- */

void filter_cache_add_list(Tick *tick, const Object *list) {
    if (object_count(list) > FEW_ITEMS)
        find_entry(tick, CACHED_LIST_INDEX, list, 0)->is_known = true;
}

FilteredGroup *filter_cache_find_list(Tick *tick, const Object *list) {
    enum { MOST_SCANS = 8 }; /* an index costs about as much as this many scans */
    if (object_count(list) <= FEW_ITEMS) return NULL;
    FilteredGroup *entry = find_entry(tick, CACHED_LIST_INDEX, list, 0);
    if (!entry->is_known || ++entry->searches <= MOST_SCANS) return NULL;
    if (!entry->passed) {
        Object *alive = list_temporary(tick->results, &entity_type, list->count);
        alive->count = 0;
        for (size_t i = 0; i < list->count; i++) {
            if (entity_if_alive(tick->entities, list->cells[i].entity))
                alive->cells[alive->count++] = list->cells[i];
        }
        build_index(tick, entry, alive);
    }
    return entry->index.boxes.polygon_count ? NULL : entry;
}

/* ---- Searching ---- */

void filtered_nearest_each(Tick *tick, FilteredGroup *selection, const Probe *probes, size_t count,
                           Handle *nearest) {
    if (nearest_wants_grid(&selection->index))
        nearest_build_grid(&selection->index, tick->buffers, tick->temporaries, tick->entities,
                           selection->passed);
    nearest_each(&selection->index, tick->buffers, tick->temporaries, tick->entities, probes, count,
                 nearest);
}

Object *filtered_nearest(Tick *tick, FilteredGroup *selection, const Probe *probe, size_t most) {
    IdRecords results = {0};
    boxes_search(&selection->index.boxes, tick->buffers, tick->entities, probe, most, &results,
                 tick->temporaries);
    return query_results_nearest(&results, tick->temporaries, tick->entities, most);
}

void filter_cache_clear(Tick *tick) {
    for (; tick->cache->filtered_groups;
         tick->cache->filtered_groups = tick->cache->filtered_groups->next)
        nearest_free(&tick->cache->filtered_groups->index, tick->buffers);
    if (tick->cache->entries.count) idmap_free(&tick->cache->entries, tick->buffers);
    tick->cache->kept_cells = 0;
}
