/* Evaluates every kind of expression except the operators, which are in
 * library/functions/operators.c. */
#include "eval/call.h"
#include "eval/list_walk.h"
#include "eval/logic.h"
#include "eval/shared_results.h"
#include "state/dependencies.h"
#include "state/tick.h"

#include <math.h>

void fill_lanes(Cell *out, const Cell *value, unsigned width, Lanes lanes) {
    if (width == 1 && is_dense(lanes)) {
        uint64_t bits = value->bits;
        for (size_t lane = 0; lane < LANE_COUNT; lane++) out[lane].bits = bits;
        return;
    }
    FOR_EACH_LANE (lane, lanes) cells_copy(&out[lane * width], value, width);
}

/* ---- A bool as cells, or as a mask ---- */

static Values eval_by_test(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Truth truth = expr->test(tick, expr, lanes);
    FOR_EACH_LANE (lane, truth.valid) out[lane].i = has_lane(truth.yes, lane);
    return (Values){out, truth.valid};
}

static Truth test_by_eval(Tick *tick, const Expr *expr, Lanes lanes) {
    Cell buffer[LANE_COUNT];
    Values values = expr->eval(tick, expr, lanes, buffer);
    Lanes yes = 0;
    FOR_EACH_LANE (lane, values.valid) yes |= values.cells[lane].bits << lane;
    return (Truth){yes, values.valid};
}

/* ---- Reading ---- */

static Values eval_constant(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    (void)tick;
    fill_lanes(out, expr->constant, expr->type->width, lanes);
    return (Values){out, lanes};
}

static Truth test_constant(Tick *tick, const Expr *expr, Lanes lanes) {
    (void)tick;
    return (Truth){expr->constant[0].i ? lanes : 0, lanes};
}

/* Every value that is read from a variable, and that may hold an entity, passes through here. An
 * entity that has been removed becomes `none`. */
static Values take_entities(const Tick *tick, const Expr *expr, Values values, Cell *out) {
    depend_on_entities(tick, expr->type, values);
    if (expr->type != &entity_type) return values;
    FOR_EACH_LANE (lane, values.valid)
        out[lane].entity = entity_if_alive(tick->entities, values.cells[lane].entity);
    return (Values){out, values.valid};
}

static Values eval_global(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    depend_on_global(tick, expr->variable, lanes);
    fill_lanes(out, &tick->world->globals[expr->variable->offset], expr->type->width, lanes);
    return take_entities(tick, expr, (Values){out, lanes}, out);
}

/* Reads each agent's own value from the side table. */
static Values read_side(const Tick *tick, const Variable *variable, Lanes lanes, Cell *out) {
    const SparseColumn *column = entity_sparse_column(tick->entities, variable);
    const uint32_t *slots = tick->cursor.block->slots;
    unsigned width = variable->type->width;
    if (!column) fill_lanes(out, variable->initial, width, lanes);
    FOR_EACH_LANE (lane, column ? lanes : 0)
        cells_copy(&out[lane * width],
                   &column->cells[(size_t)sparse_row(column, slots[lane]) * width], width);
    return (Values){out, lanes};
}

/* A plan on request may read a var that the agent's tree does not use. */
static inline Values read_var(const Tick *tick, const Variable *var, Lanes lanes, Cell *out) {
    const Variable *stored = tree_variable(tick->cursor.block->tree, var);
    return stored ? (Values){tick_cells(tick, stored->offset), lanes}
                  : read_side(tick, var, lanes, out);
}

static Values eval_var(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    return take_entities(tick, expr, read_var(tick, expr->variable, lanes, out), out);
}

static Values eval_own_plain_field(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    const Variable *field = expr->variable;
    const Cell *run = tick_column_run(tick, field->offset, field->type->width, lanes);
    if (run) return (Values){run, lanes};
    const Cell *column = tick->entities->columns[field->offset];
    if (!column) return read_side(tick, field, lanes, out);
    const uint32_t *slots = tick->cursor.block->slots;
    unsigned width = field->type->width;
    if (width == 1) {
        FOR_EACH_LANE (lane, lanes) out[lane] = column[slots[lane]];
    } else {
        FOR_EACH_LANE (lane, lanes)
            cells_copy(&out[lane * width], &column[(size_t)slots[lane] * width], width);
    }
    return (Values){out, lanes};
}

static Values eval_own_field(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    return take_entities(tick, expr, eval_own_plain_field(tick, expr, lanes, out), out);
}

/* Reads a field of each lane's entity. Returns the lanes whose entity exists. */
ALWAYS_INLINE Lanes gather(const Entities *entities, Values owners, const Cell *column,
                           unsigned width, Cell *out) {
    const uint32_t *generations = entities->generations;
    Lanes found = owners.valid;
    FOR_EACH_LANE (lane, owners.valid) {
        Handle owner = owners.cells[lane].entity;
        if (UNLIKELY(!owner || generations[handle_slot(owner)] != owner >> 32))
            found &= ~lane_bit(lane);
        cells_copy(&out[lane * width], &column[(size_t)handle_slot(owner) * width], width);
    }
    return found;
}

/* The same, for a field without a dense column. */
static Lanes gather_side(const Entities *entities, Values owners, const Variable *field,
                         Cell *out) {
    Lanes found = 0;
    unsigned width = field->type->width;
    FOR_EACH_LANE (lane, owners.valid) {
        uint32_t slot = handle_slot(entity_if_alive(entities, owners.cells[lane].entity));
        found |= (Lanes)(slot != 0) << lane;
        cells_copy(&out[lane * width], entity_side_value(entities, field, slot), width);
    }
    return found;
}

static Values eval_field_of(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell buffer[LANE_COUNT];
    const Expr *owner = expr->operands[0];
    /* A var is read without a copy, because the loop below checks for removed entities anyway. */
    Values owners = owner->eval == eval_var && !is_recording(tick)
                        ? read_var(tick, owner->variable, lanes, buffer)
                        : expr_eval(tick, owner, lanes, buffer);
    const Cell *column = tick->entities->columns[expr->variable->offset];
    if (!column) owners.valid = gather_side(tick->entities, owners, expr->variable, out);
    else if (expr->type->width == 1) owners.valid = gather(tick->entities, owners, column, 1, out);
    else owners.valid = gather(tick->entities, owners, column, VEC_WIDTH, out);
    return take_entities(tick, expr, (Values){out, owners.valid}, out);
}

static Values eval_local(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    (void)out;
    Values local = tick->locals[expr->index];
    return (Values){local.cells, local.valid & lanes};
}

static Values eval_state(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    if (tick->planning->state_is_absent && tick->planning->state_is_absent[expr->index]) lanes = 0;
    fill_lanes(out, &tick->planning->state[expr->index], 1, lanes);
    return (Values){out, lanes};
}

static Values eval_tag(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell list = {.object = group_members(tick->shared.groups, expr->index, tick->temporaries)};
    depend_on_topic(tick, group_topic(expr->index), lanes);
    fill_lanes(out, &list, 1, lanes);
    return (Values){out, lanes};
}

static Truth test_is(Tick *tick, const Expr *expr, Lanes lanes) {
    Cell buffer[LANE_COUNT];
    Values entities = expr_eval(tick, expr->operands[0], lanes, buffer);
    Truth truth = {0};
    FOR_EACH_LANE (lane, entities.valid) {
        Handle entity = entities.cells[lane].entity;
        truth.valid |= (Lanes)(entity != 0) << lane;
        truth.yes |= (Lanes)tags_has(tick->world, handle_slot(entity), expr->index) << lane;
    }
    return truth;
}

/* ---- Choices and names ---- */

static Lanes copy_lanes(Cell *out, Values values, unsigned width) {
    if (values.cells == out) return values.valid;
    FOR_EACH_LANE (lane, values.valid)
        cells_copy(&out[lane * width], &values.cells[lane * width], width);
    return values.valid;
}

static Values eval_choice(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Register buffer;
    unsigned width = expr->type->width;
    Truth condition = expr_test(tick, expr->operands[0], lanes);
    Lanes valid = copy_lanes(out, expr_eval(tick, expr->operands[1], condition.yes, out), width);
    Values otherwise = expr_eval(tick, expr->operands[2], condition.valid & ~condition.yes, buffer);
    return (Values){out, valid | copy_lanes(out, otherwise, width)};
}

static Values eval_bind(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Register buffer;
    tick->locals[expr->index] = expr_eval(tick, expr->operands[0], lanes, buffer);
    Values result = expr_eval(tick, expr->operands[1], lanes & ~tick->errors.lanes, out);
    return (Values){out, copy_lanes(out, result, expr->type->width)};
}

/* ---- Making lists ---- */

static Values eval_list(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Register buffer;
    const Type *element = expr->type->element;
    FOR_EACH_LANE (lane, lanes)
        out[lane].object = list_temporary(tick->temporaries, element, expr->operand_count);
    for (size_t i = 0; i < expr->operand_count; i++) {
        Values items = expr_eval(tick, expr->operands[i], lanes, buffer);
        lanes = items.valid;
        FOR_EACH_LANE (lane, lanes)
            cells_copy(&out[lane].object->cells[i * element->width],
                       &items.cells[lane * element->width], element->width);
    }
    return (Values){out, lanes};
}

/* Evaluates a list comprehension. An item that has no value is left out. */
static Values eval_query(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    const Type *element = expr->type->element;
    ListWalk walk;
    Register buffer;
    walk_begin(&walk, tick, expr, lanes);
    walk_pay_for_all(&walk);
    FOR_EACH_LANE (lane, walk.lists.valid & ~walk.lanes) out[lane].object = NULL;
    FOR_EACH_LANE (lane, walk.lanes) {
        out[lane].object = list_temporary(tick->temporaries, element, walk_length(&walk, lane));
        out[lane].object->count = 0;
    }
    while (walk_next(&walk)) {
        Values results = walk_results(&walk, buffer);
        FOR_EACH_LANE (lane, results.valid) {
            Object *list = out[lane].object;
            cells_copy(&list->cells[(size_t)list->count++ * element->width],
                       &results.cells[lane * element->width], element->width);
        }
    }
    return (Values){out, walk_finished(&walk)};
}

/* ---- Functions that are written for one agent ---- */

bool call_fail(const FunctionCall *call, const char *message) {
    tick_fail(call->tick, lane_bit(call->lane), &call->expr->site, message);
    return false;
}

bool call_spend(const FunctionCall *call, size_t fuel) {
    return tick_spend(call->tick, call->lane, fuel, &call->expr->site);
}

static Values eval_call(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    size_t count = expr->operand_count;
    Register buffers[count + !count];
    const Cell *operands[MAX_FUNCTION_PARAMETERS];
    size_t strides[MAX_FUNCTION_PARAMETERS];
    for (size_t i = 0; i < count; i++) {
        const Expr *operand = expr->operands[i];
        bool is_constant = operand->kind == EXPR_CONSTANT;
        Values values = is_constant ? (Values){operand->constant, lanes}
                                    : expr_eval(tick, operand, lanes, buffers[i]);
        operands[i] = values.cells;
        strides[i] = is_constant ? 0 : operand->type->width;
        lanes = values.valid;
    }
    unsigned width = expr->type->width;
    unsigned floats = expr->type == &float_type || expr->type == &vec_type ? width : 0;
    FunctionCall call = {.tick = tick, .expr = expr};
    FOR_EACH_LANE (lane, lanes) {
        call.lane = lane;
        call.out = &out[lane * width];
        for (size_t i = 0; i < count; i++) call.in[i] = &operands[i][lane * strides[i]];
        bool has_value = expr->function->call(&call);
        for (unsigned i = 0; has_value && i < floats; i++)
            has_value = isfinite(call.out[i].f) || call_fail(&call, "the result is not finite");
        if (!has_value) lanes &= ~lane_bit(lane);
    }
    return (Values){out, lanes};
}

static EvalFn call_code(const Function *function, Isa isa) {
    return function->call ? eval_call : function->eval[isa];
}

static Values eval_shared(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    return eval_sharing(tick, expr, lanes, out,
                        expr->kind == EXPR_QUERY ? eval_query
                                                 : call_code(expr->function, ISA_PORTABLE));
}

static EvalFn variable_code(const Expr *expr) {
    if (expr->variable->storage == STORAGE_WORLD) return eval_global;
    if (expr->variable->storage == STORAGE_BLOCK) return eval_var;
    if (expr->operand_count) return eval_field_of;
    return type_holds_entities(expr->type) ? eval_own_field : eval_own_plain_field;
}

static void note_operands(Expr *expr) {
    const Expr *left = expr->operands[0], *right = expr->operands[expr->operand_count - 1];
    expr->left_is_field = left->eval == eval_own_plain_field;
    expr->right_is_constant = right->kind == EXPR_CONSTANT;
    if (expr->left_is_field) expr->left_column = left->variable->offset;
    if (expr->right_is_constant) expr->right = right->constant[0];
}

void expr_choose_code(Expr *expr, Isa isa) {
    static const struct {
        EvalFn eval;
        TestFn test;
    } code[EXPR_UNKNOWN + 1] = {[EXPR_CONSTANT] = {eval_constant, test_constant},
                                [EXPR_LOCAL] = {eval_local, NULL},
                                [EXPR_STATE] = {eval_state, NULL},
                                [EXPR_TAG] = {eval_tag, NULL},
                                [EXPR_IS] = {NULL, test_is},
                                [EXPR_AND] = {NULL, test_and},
                                [EXPR_OR] = {NULL, test_or},
                                [EXPR_NOT] = {NULL, test_not},
                                [EXPR_CHOICE] = {eval_choice, NULL},
                                [EXPR_BIND] = {eval_bind, NULL},
                                [EXPR_LIST] = {eval_list, NULL},
                                [EXPR_QUERY] = {eval_query, NULL}};
    expr->eval = code[expr->kind].eval;
    expr->test = code[expr->kind].test;
    if (expr->kind == EXPR_VARIABLE) expr->eval = variable_code(expr);
    if (expr->kind == EXPR_CALL) {
        expr->eval = call_code(expr->function, isa);
        expr->test = expr->function->test[isa];
        if (expr->operand_count) note_operands(expr);
    }
    if (result_may_be_shared(expr)) expr->eval = eval_shared;
    if (!expr->eval) expr->eval = eval_by_test;
    if (!expr->test) expr->test = test_by_eval;
}
