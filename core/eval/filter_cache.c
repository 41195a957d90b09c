/* Runs a filter once for many agents, and keeps a spatial index of the members that pass. */
#include "eval/filter_cache.h"

#include "geometry/nearest.h"
#include "program/function.h"

enum {
    MOST_AGENT_VALUES = 8,
    /* Results that depend on the agent are kept until they have this many times the members of the
     * tag. */
    MOST_KEPT_TAGS = 16
};

/* The values of one agent that a filter reads. A value that is absent is all zero. */
typedef struct {
    const Expr *condition;
    uint32_t tag;
    uint32_t present; /* one bit per value */
    Cell values[MOST_AGENT_VALUES][MAX_WIDTH];
} FilterKey;

struct FilteredGroup {
    FilteredGroup *next; /* of those that have `passed` */
    FilterKey key;
    bool has_run;
    const Object *passed; /* NULL if the filter gave an error, or if its result was not kept */
    size_t fuel;          /* what an agent pays for running the filter */
    size_t kept_members;  /* in this result, and in all that follow through `next` */
    NearestIndex index;
};

/* Finds or creates the entry of a key that has `value_count` values. */
static FilteredGroup *find_entry(Tick *tick, const FilterKey *key, size_t value_count) {
    uint64_t hash = hash_add(hash_add(key->tag, (uintptr_t)key->condition), key->present);
    for (size_t i = 0; i < value_count * MAX_WIDTH; i++)
        hash = hash_add(hash, key->values[i / MAX_WIDTH][i % MAX_WIDTH].bits);
    FilteredGroup *entry = NULL;
    while ((entry = idmap_get_pointer(&tick->filters_by_key, hash))) {
        if (memcmp(&entry->key, key, sizeof *key) == 0) return entry;
        hash++;
    }
    entry = NEW(tick->results, FilteredGroup);
    entry->key = *key;
    idmap_put_pointer(&tick->filters_by_key, tick->buffers, hash, entry);
    return entry;
}

static size_t kept_members(const Tick *tick) {
    return tick->filtered_groups ? tick->filtered_groups->kept_members : 0;
}

static void keep(Tick *tick, FilteredGroup *entry, const Object *passed) {
    entry->passed = passed;
    entry->kept_members = kept_members(tick) + passed->count;
    entry->next = tick->filtered_groups;
    tick->filtered_groups = entry;
}

static void build_index(Tick *tick, FilteredGroup *entry) {
    if (!entry->index.boxes.is_built)
        boxes_build(&entry->index.boxes, tick->buffers, tick->entities, entry->passed, false);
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
    FilteredGroup *entry =
        find_entry(tick, &(FilterKey){filter->operands[1], filter->operands[0]->index}, 0);
    if (!entry->has_run) {
        const Object *passed = select_members(tick, filter, members);
        entry->has_run = true;
        if (passed) keep(tick, entry, passed);
    }
    if (!entry->passed) return NULL;
    build_index(tick, entry);
    return entry;
}

/* ---- Filters that read values of the agent ---- */

typedef struct {
    const Expr *items[MOST_AGENT_VALUES];
    size_t count;
} AgentValues;

/* Whether the expression only reads a value that does not depend on the item. Examples are `owner`,
 * `self` and `target.owner`. Evaluating it costs no fuel and gives no error. */
static bool is_agent_value(const Expr *expr, uint32_t item) {
    switch (expr->kind) {
    case EXPR_VARIABLE: return !expr->operand_count || is_agent_value(expr->operands[0], item);
    case EXPR_LOCAL: return expr->index != item;
    case EXPR_CALL: return !expr->operand_count && !expr->function->draws;
    default: return false;
    }
}

/* Returns false if the condition may depend on the agent in another way than by these values. */
static bool find_agent_values(const Expr *expr, uint32_t item, AgentValues *values) {
    if (is_agent_value(expr, item)) {
        /* An object is known by its address, so it must not be one that a think can replace. */
        bool is_lasting = expr->kind == EXPR_VARIABLE && expr->variable->storage != STORAGE_BLOCK;
        if (values->count == MOST_AGENT_VALUES || (expr->type->is_object && !is_lasting))
            return false;
        values->items[values->count++] = expr;
        return true;
    }
    if (expr->kind == EXPR_STATE || expr->kind == EXPR_BIND || expr->kind == EXPR_QUERY ||
        (expr->kind == EXPR_CALL && expr->function->reads_world))
        return false;
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (!find_agent_values(expr->operands[i], item, values)) return false;
    }
    return true;
}

static void find_entries(Tick *tick, const Expr *filter, const AgentValues *wanted, Lanes lanes,
                         FilteredGroup **entries) {
    FilterKey *keys = TAKE_ARRAY(tick->temporaries, FilterKey, LANE_COUNT);
    FOR_EACH_LANE (lane, lanes)
        keys[lane] = (FilterKey){filter->operands[1], filter->operands[0]->index};
    for (size_t i = 0; i < wanted->count; i++) {
        Register room;
        unsigned width = wanted->items[i]->type->width;
        Values values = expr_eval(tick, wanted->items[i], lanes, room);
        FOR_EACH_LANE (lane, values.valid) {
            keys[lane].present |= 1U << i;
            cells_copy(keys[lane].values[i], &values.cells[lane * width], width);
        }
    }
    FOR_EACH_LANE (lane, lanes) entries[lane] = find_entry(tick, &keys[lane], wanted->count);
}

/* Runs the filter for these lanes, and keeps the results that their entries lack. Returns the lanes
 * that have a list. */
static Lanes run_and_keep(Tick *tick, const Expr *filter, Lanes lanes, Cell *out,
                          FilteredGroup *const *entries) {
    size_t fuel[LANE_COUNT];
    size_t most = MOST_KEPT_TAGS * group_size(tick->shared.groups, filter->operands[0]->index);
    FOR_EACH_LANE (lane, lanes) fuel[lane] = fuel_left(&tick->fuel, lane);
    Values lists = expr_eval(tick, filter, lanes, out);
    FOR_EACH_LANE (lane, lists.valid) {
        out[lane] = lists.cells[lane];
        size_t count = object_count(out[lane].object);
        if (entries[lane]->passed || kept_members(tick) + count > most) continue;
        Object *passed = list_temporary(tick->results, &entity_type, count);
        if (count) memcpy(passed->cells, out[lane].object->cells, count * sizeof(Cell));
        entries[lane]->fuel = fuel[lane] - fuel_left(&tick->fuel, lane);
        keep(tick, entries[lane], passed);
    }
    return lists.valid;
}

Values filter_eval_shared(Tick *tick, const Expr *filter, Lanes lanes, Cell *out,
                          FilteredGroup **selections) {
    AgentValues wanted = {0};
    FOR_EACH_LANE (lane, lanes) selections[lane] = NULL;
    if (!find_agent_values(filter->operands[1], filter->index, &wanted))
        return expr_eval(tick, filter, lanes, out);
    FilteredGroup *entries[LANE_COUNT] = {0};
    find_entries(tick, filter, &wanted, lanes, entries);
    Lanes first = 0, reusing = 0;
    FOR_EACH_LANE (lane, lanes) {
        first |= (Lanes)!entries[lane]->has_run << lane;
        entries[lane]->has_run = true;
    }
    Lanes valid = run_and_keep(tick, filter, first, out, entries);
    /* An agent that cannot pay runs the filter itself, so that its error comes from the same place.
     */
    FOR_EACH_LANE (lane, lanes & ~first) {
        FilteredGroup *entry = entries[lane];
        if (!entry->passed || entry->fuel > fuel_left(&tick->fuel, lane)) continue;
        fuel_take(&tick->fuel, lane, entry->fuel);
        build_index(tick, entry);
        out[lane].object = (Object *)entry->passed;
        selections[lane] = entry;
        reusing |= lane_bit(lane);
    }
    return (Values){out, valid | reusing |
                             run_and_keep(tick, filter, lanes & ~(first | reusing), out, entries)};
}

/* ---- Searching ---- */

bool filtered_has_polygons(const FilteredGroup *selection) {
    return selection->index.boxes.polygon_count != 0;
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
    if (tick->filters_by_key.count) idmap_free(&tick->filters_by_key, tick->buffers);
}
