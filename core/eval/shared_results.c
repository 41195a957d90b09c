/* Finds the values of the agent that an expression reads, and keeps one result for each set of
 * those values. */
#include "eval/shared_results.h"

#include "eval/filter_cache.h"
#include "program/function.h"
#include "state/dependencies.h"
#include "state/tick_cache.h"

enum {
    MOST_AGENT_VALUES = 8,
    MOST_NESTED_LOCALS = 8,
    /* A list is not kept once the kept lists have this many cells per item of its source. */
    MOST_KEPT_CELLS_PER_ITEM = 16
};

typedef struct {
    bool has_run;
    bool is_kept; /* false after an error, and for a list that there was no room for */
    bool has_value;
    size_t fuel;
    Cell value[MAX_WIDTH];
} SharedResult;

/* ---- What an expression reads ---- */

static bool goes_through_first_operand(const Expr *expr) {
    return expr->kind == EXPR_QUERY || (expr->kind == EXPR_CALL && expr->function->is_linear);
}

static const Expr *source_of(const Expr *expr) {
    while (goes_through_first_operand(expr)) expr = expr->operands[0];
    return expr;
}

bool result_may_be_shared(const Expr *expr) {
    if (!goes_through_first_operand(expr) || !expr_is_of_world(source_of(expr))) return false;
    const Type *type = expr->type;
    return !type->is_object || (type->kind == TYPE_LIST && !type->element->is_object);
}

typedef struct {
    const Expr *values[MOST_AGENT_VALUES];
    uint32_t own_locals[MOST_NESTED_LOCALS]; /* those that the expression binds around this place */
    size_t value_count, local_count;
} Inputs;

/* Whether the expression only reads a value that is fixed while the whole expression is evaluated.
 * Examples are `owner`, `self` and `target.owner`. That costs no fuel and gives no error. */
static bool is_agent_value(const Expr *expr, const Inputs *inputs) {
    switch (expr->kind) {
    case EXPR_VARIABLE: return !expr->operand_count || is_agent_value(expr->operands[0], inputs);
    case EXPR_CALL: return !expr->operand_count && !expr->function->draws;
    case EXPR_LOCAL:
        for (size_t i = 0; i < inputs->local_count; i++) {
            if (inputs->own_locals[i] == expr->index) return false;
        }
        return true;
    default: return false;
    }
}

/* Returns false if the expression may depend on the agent in another way than by these values. */
static bool find_inputs(const Expr *expr, Inputs *inputs) {
    if (expr_is_of_world(expr)) return true;
    if (is_agent_value(expr, inputs)) {
        /* An object is known by its address, so it must not be one that a think can replace. */
        bool is_field = expr->kind == EXPR_VARIABLE && expr->variable->storage == STORAGE_COLUMN;
        if (inputs->value_count == MOST_AGENT_VALUES || (expr->type->is_object && !is_field))
            return false;
        inputs->values[inputs->value_count++] = expr;
        return true;
    }
    bool binds = expr->kind == EXPR_QUERY || expr->kind == EXPR_BIND;
    if (expr->kind == EXPR_STATE || (expr->kind == EXPR_CALL && expr->function->reads_world) ||
        (binds && inputs->local_count == MOST_NESTED_LOCALS))
        return false;
    size_t outer_locals = inputs->local_count;
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (binds && i == 1) inputs->own_locals[inputs->local_count++] = expr->index;
        if (!find_inputs(expr->operands[i], inputs)) return false;
    }
    inputs->local_count = outer_locals;
    return true;
}

/* ---- Evaluating ---- */

/* A key has the expression, a bit for each value that the agent has, and those values. */
static void find_results(Tick *tick, const Expr *expr, const Inputs *inputs, Lanes lanes,
                         SharedResult **results) {
    enum { KEY_KIND, KEY_EXPR, KEY_PRESENT, KEY_VALUES };
    size_t words = KEY_VALUES + inputs->value_count * MAX_WIDTH;
    uint64_t *keys = NEW_ARRAY(tick->temporaries, uint64_t, words * LANE_COUNT);
    for (size_t i = 0; i < inputs->value_count; i++) {
        Register room;
        size_t width = inputs->values[i]->type->width;
        Values values = expr_eval(tick, inputs->values[i], lanes, room);
        FOR_EACH_LANE (lane, values.valid) {
            keys[lane * words + KEY_PRESENT] |= lane_bit((unsigned)i);
            memcpy(&keys[lane * words + KEY_VALUES + i * MAX_WIDTH], &values.cells[lane * width],
                   width * sizeof(Cell));
        }
    }
    FOR_EACH_LANE (lane, lanes) {
        uint64_t *key = &keys[lane * words];
        key[KEY_KIND] = CACHED_RESULT;
        key[KEY_EXPR] = (uintptr_t)expr;
        results[lane] = tick_cache_entry(tick, key, words, sizeof(SharedResult));
    }
}

typedef struct {
    Tick *tick;
    const Expr *expr;
    EvalFn evaluate;
    size_t source_size;
    SharedResult *results[LANE_COUNT];
} Sharing;

/* Copies a temporary list, so that it lasts for the tick. Returns false if there is no room. */
static bool keep_list(const Sharing *sharing, Cell *list) {
    Tick *tick = sharing->tick;
    const Type *element = sharing->expr->type->element;
    size_t cells = (size_t)list->object->count * element->width;
    if (tick->cache->kept_cells + cells > MOST_KEPT_CELLS_PER_ITEM * sharing->source_size)
        return false;
    Object *copy = list_temporary(tick->results, element, list->object->count);
    memcpy(copy->cells, list->object->cells, cells * sizeof(Cell));
    list->object = copy;
    tick->cache->kept_cells += cells;
    if (element == &entity_type) filter_cache_add_list(tick, copy);
    return true;
}

/* Evaluates the expression for these lanes, and keeps the results that are still missing. Returns
 * the lanes that have a value. */
static Lanes evaluate_and_keep(const Sharing *sharing, Lanes lanes, Cell *out) {
    if (!lanes) return 0;
    Tick *tick = sharing->tick;
    const Type *type = sharing->expr->type;
    size_t fuel[LANE_COUNT];
    Register room;
    FOR_EACH_LANE (lane, lanes) fuel[lane] = fuel_left(&tick->fuel, lane);
    Values values = sharing->evaluate(tick, sharing->expr, lanes, room);
    FOR_EACH_LANE (lane, values.valid)
        cells_copy(&out[lane * type->width], &values.cells[lane * type->width], type->width);
    FOR_EACH_LANE (lane, lanes & ~tick->errors.lanes) {
        SharedResult *result = sharing->results[lane];
        if (result->is_kept) continue;
        result->has_value = has_lane(values.valid, lane);
        result->fuel = fuel[lane] - fuel_left(&tick->fuel, lane);
        if (result->has_value) cells_copy(result->value, &out[lane * type->width], type->width);
        const Object *list = result->has_value && type->is_object ? result->value->object : NULL;
        result->is_kept =
            !list || (list->references == OBJECT_TEMPORARY && keep_list(sharing, result->value));
    }
    return values.valid;
}

static size_t size_of_source(const Tick *tick, const Expr *expr) {
    const Expr *source = source_of(expr);
    return source->kind == EXPR_TAG
               ? group_size(tick->shared.groups, source->index)
               : object_count(tick->world->globals[source->variable->offset].object);
}

Values eval_sharing(Tick *tick, const Expr *expr, Lanes lanes, Cell *out, EvalFn evaluate) {
    size_t size =
        tick->is_thinking && !(lanes & tick->errors.lanes) ? size_of_source(tick, expr) : 0;
    if (size <= FEW_ITEMS) return evaluate(tick, expr, lanes, out);
    Inputs inputs = {0};
    if (!find_inputs(expr, &inputs)) return evaluate(tick, expr, lanes, out);
    depend_on_expression(tick, expr, lanes);
    Sharing sharing = {tick, expr, evaluate, size};
    find_results(tick, expr, &inputs, lanes, sharing.results);
    Lanes first = 0, others = 0;
    FOR_EACH_LANE (lane, lanes) {
        first |= (Lanes)!sharing.results[lane]->has_run << lane;
        sharing.results[lane]->has_run = true;
    }
    Lanes valid = evaluate_and_keep(&sharing, first, out);
    /* An agent that cannot pay evaluates the expression, so that its error has the usual place. */
    FOR_EACH_LANE (lane, lanes & ~first) {
        const SharedResult *result = sharing.results[lane];
        if (!result->is_kept || result->fuel > fuel_left(&tick->fuel, lane)) {
            others |= lane_bit(lane);
            continue;
        }
        fuel_take(&tick->fuel, lane, result->fuel);
        cells_copy(&out[lane * expr->type->width], result->value, expr->type->width);
        valid |= (Lanes)result->has_value << lane;
    }
    return (Values){out, valid | evaluate_and_keep(&sharing, others, out)};
}
