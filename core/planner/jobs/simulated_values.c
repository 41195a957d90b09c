/* Evaluates expressions and makes changes in a simulation. */
#include "planner/jobs/simulation.h"

#include "eval/assignment.h"
#include "eval/life_cycle.h"
#include "program/action.h"
#include "state/dependencies.h"
#include "state/ranges.h"

bool simulator_refuse(Simulator *simulator, Refusal refusal) {
    if (!simulator->refusal_count++) simulator->first_refusal = refusal;
    return false;
}

const char *simulator_reason(const Simulator *simulator, Arena *arena) {
    static const char *const words[][2] = {
        [REFUSED_PLAINLY] = {"fails", ""},
        [REFUSED_CONDITION] = {"needs ", ""},
        [REFUSED_GUARD] = {"would stop what it runs, once ", " is false"},
        [REFUSED_VALUE] = {"has no value for ", ""},
        [REFUSED_CHANGE] = {"cannot change ", " in that way"},
        [REFUSED_TIMER] = {"is not ready", ""},
        [REFUSED_SEARCH] = {"has no plan, since ", ""}};
    Refusal refusal = simulator->first_refusal;
    const char *subject = refusal.expr   ? expr_text(arena, simulator->facts->brain, refusal.expr)
                          : refusal.text ? refusal.text
                                         : "";
    return scratch_format(arena, "'%s' on line %u %s%s%s%s", refusal.node->title,
                          refusal.node->site.line, words[refusal.kind][0], subject,
                          words[refusal.kind][1],
                          simulator->refusal_count > 1 ? ", and no other way works" : "");
}

/* ---- Reading ---- */

static const Variable *position_field(const Simulator *simulator) {
    return simulator->facts->brain->columns.items[COLUMN_POS];
}

static Handle own_owner(const Simulator *simulator, const Variable *variable) {
    return overlay_own_owner(simulator->facts->tick, simulator->facts->lane, variable);
}

/* Such a call reads positions directly, so an overlay cannot change them. */
static bool measures_from_agent(const Expr *call) {
    if (expr_calls(call, OP_SELF) || !call->function->reads_world) return false;
    bool names_agent = call->operand_count < call->function->operands_without_agent;
    for (size_t i = 0; i < call->operand_count; i++)
        names_agent |= expr_calls(call->operands[i], OP_SELF);
    return names_agent || expr_calls(call, OP_DISTANCE);
}

static bool is_unknown_argument(const Simulator *simulator, const Expr *local) {
    FOR_EACH_LANE (nth, simulator->unknown_arguments) {
        if (simulator->model->locals[nth]->index == local->index) return true;
    }
    return false;
}

/* Whether the expression must not be evaluated. A draw would change the agent's later draws. */
static bool is_unknowable(const Simulator *simulator, const Expr *expr, bool has_moved) {
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (is_unknowable(simulator, expr->operands[i], has_moved)) return true;
    }
    if (expr->kind == EXPR_LOCAL) return is_unknown_argument(simulator, expr);
    return expr->kind == EXPR_CALL &&
           (expr->function->draws || (has_moved && measures_from_agent(expr)));
}

bool simulated_is_unknowable(const Simulator *simulator, const Overlay *values, const Expr *expr) {
    const Variable *position = position_field(simulator);
    return is_unknowable(simulator, expr,
                         overlay_find(values, position, own_owner(simulator, position)));
}

/* Makes an object independent of the world and of the temporaries. */
static void keep_value(Simulator *simulator, const Type *type, Cell *value) {
    if (!type->is_object) return;
    simulator->fuel += object_deep_size(type, value->object, simulator->most_fuel);
    value->object = object_constant(simulator->arena, type, value->object);
}

static Knowledge evaluate(Simulator *simulator, const Overlay *values, const Expr *expr,
                          Cell *out) {
    /* The simulation is about to end, so the answer does not count. */
    if (simulator->fuel > simulator->most_fuel) return VALUE_UNKNOWN;
    Facts *facts = simulator->facts;
    Tick *tick = facts->tick;
    simulator->fuel += expr->cost + values->count / 8;
    if (simulated_is_unknowable(simulator, values, expr)) return VALUE_UNKNOWN;
    TemporariesMark mark = tick_mark_temporaries(tick);
    uint64_t fuel = facts->fuel;
    bool is_unknown = false;
    bool has_value =
        facts_evaluate(facts, overlay_expr(tick, facts->lane, values, expr, &is_unknown), out);
    simulator->fuel += facts->fuel - fuel;
    if (has_value && !is_unknown) keep_value(simulator, expr->type, out);
    tick_free_temporaries(tick, &mark);
    return is_unknown ? VALUE_UNKNOWN : has_value ? VALUE_KNOWN : VALUE_ABSENT;
}

Knowledge simulated_value(Simulator *simulator, const Overlay *values, const Expr *expr,
                          Cell *out) {
    Knowledge knowledge = evaluate(simulator, values, expr, out);
    simulator->unknown_count += knowledge == VALUE_UNKNOWN;
    return knowledge;
}

SimulatedTruth simulated_test(Simulator *simulator, const Overlay *values, const Expr *condition,
                              const Expr **culprit) {
    if (condition->kind == EXPR_AND) {
        SimulatedTruth left = simulated_test(simulator, values, condition->operands[0], culprit);
        if (left == TRUTH_FALSE) return left;
        SimulatedTruth right = simulated_test(simulator, values, condition->operands[1], culprit);
        return right == TRUTH_TRUE ? left : right;
    }
    Cell truth = {0};
    Knowledge knowledge = simulated_value(simulator, values, condition, &truth);
    *culprit = condition;
    if (knowledge == VALUE_UNKNOWN) return TRUTH_UNKNOWN;
    return knowledge == VALUE_KNOWN && truth.i ? TRUTH_TRUE : TRUTH_FALSE;
}

static bool test_may_pass(Simulator *simulator, const Overlay *values, const Test *test) {
    Operand operand = test->value;
    const Expr *source = operand.residual ? operand.residual->source
                         : operand.input  ? operand.input->read
                                          : NULL;
    Cell wanted = operand.constant, value = {0};
    Knowledge right = source ? simulated_value(simulator, values, source, &wanted) : VALUE_KNOWN;
    Knowledge left =
        test->ref ? simulated_value(simulator, values, test->ref->read, &value) : VALUE_KNOWN;
    if (left == VALUE_UNKNOWN || right == VALUE_UNKNOWN) return true;
    if (left == VALUE_ABSENT || right == VALUE_ABSENT) return false;
    return test->ref ? relation_holds(test->relation, test->ref->type == &float_type, value, wanted)
                     : wanted.i != 0;
}

bool simulated_needs_may_hold(Simulator *simulator, const Overlay *values,
                              const StepSchema *schema) {
    for (size_t a = 0; a < schema->needs.count; a++) {
        const Conjunction *tests = &schema->needs.items[a];
        size_t met = 0;
        while (met < tests->count && test_may_pass(simulator, values, &tests->items[met])) met++;
        if (met == tests->count) return true;
    }
    return false;
}

const Cell *simulated_read(const Simulator *simulator, const Overlay *values,
                           const Variable *variable) {
    const OverlayEntry *entry = overlay_find(values, variable, own_owner(simulator, variable));
    if (entry) return entry->is_unknown ? NULL : entry->value;
    return tick_value(simulator->facts->tick, variable, simulator->facts->lane);
}

/* ---- Arguments ---- */

static void begin_binding(Simulator *simulator, const Model *model) {
    if (!simulator->argument_cells)
        simulator->argument_cells =
            TAKE_ARRAY(simulator->arena, Cell, (size_t)(MAX_PARAMETERS + LANE_COUNT) * MAX_WIDTH);
    simulator->model = model;
    simulator->unknown_arguments = 0;
}

/* Only one lane of each local is used, so the locals' arrays overlap. `value` is NULL if it is
 * unknown. */
static void bind_argument(Simulator *simulator, size_t nth, const Cell *value) {
    const Expr *local = simulator->model->locals[nth];
    size_t lane = simulator->facts->lane, width = local->type->width;
    Cell *own = &simulator->argument_cells[(nth + lane) * MAX_WIDTH];
    if (value) cells_copy(own, value, local->type->width);
    else simulator->unknown_arguments |= lane_bit((unsigned)nth);
    simulator->facts->tick->locals[local->index] =
        (Values){own - lane * width, lane_bit(simulator->facts->lane)};
}

const Expr *simulated_bind(Simulator *simulator, const Overlay *values, const Model *model,
                           const Expr *const *arguments, size_t count) {
    begin_binding(simulator, model);
    for (size_t i = 0; i < count; i++) {
        Cell value[MAX_WIDTH];
        Knowledge knowledge = simulated_value(simulator, values, arguments[i], value);
        if (knowledge == VALUE_ABSENT) return arguments[i];
        if (model) bind_argument(simulator, i, knowledge == VALUE_KNOWN ? value : NULL);
    }
    return NULL;
}

void simulated_bind_stored(Simulator *simulator, const Overlay *values, const Node *action) {
    const Model *model = ((const Action *)action->data)->model;
    begin_binding(simulator, model);
    for (size_t i = 0; model && i < model->local_count; i++) {
        const Variable *cell = action->cells.items[i];
        const Cell *value = simulated_read(simulator, values, cell);
        Cell alive;
        if (value && cell->type == &entity_type) {
            alive.entity = entity_if_alive(simulator->facts->tick->entities, value->entity);
            value = &alive;
        }
        bind_argument(simulator, i, value);
    }
}

/* ---- Writing ---- */

static void put(Simulator *simulator, Overlay *values, const Variable *variable, Handle owner,
                const Cell *value) {
    simulator->fuel += 1 + values->count;
    *values = overlay_with(simulator->arena, simulator->facts->tick->entities, *values, variable,
                           owner, value);
}

void simulated_write(Simulator *simulator, Overlay *values, const Variable *variable,
                     const Cell *value) {
    put(simulator, values, variable, value ? own_owner(simulator, variable) : ANY_OWNER, value);
}

void simulated_move(Simulator *simulator, Overlay *values) {
    const Variable *position = position_field(simulator);
    put(simulator, values, position, own_owner(simulator, position), NULL);
}

/* As simulated_value, but `none` counts as no value. */
static Knowledge present_value(Simulator *simulator, const Overlay *values, const Expr *expr,
                               Cell *out) {
    Knowledge knowledge = simulated_value(simulator, values, expr, out);
    bool is_none = knowledge == VALUE_KNOWN && expr->type == &entity_type && !out->entity;
    return is_none ? VALUE_ABSENT : knowledge;
}

/* Fills in the change's owner and its path. */
static Knowledge find_target(Simulator *simulator, const Overlay *values, const Expr *target,
                             Change *change) {
    if (is_path_step(target)) {
        Knowledge holder = find_target(simulator, values, target->operands[0], change);
        return holder != VALUE_KNOWN ? holder
                                     : present_value(simulator, values, target->operands[1],
                                                     &change->path.keys[change->path.count++]);
    }
    Cell owner = {.entity = own_owner(simulator, change->variable)};
    Knowledge knowledge = target->operand_count
                              ? present_value(simulator, values, target->operands[0], &owner)
                              : VALUE_KNOWN;
    change->owner = knowledge == VALUE_KNOWN ? owner.entity : ANY_OWNER;
    return knowledge;
}

/* The variable's whole value before the change, or NULL if that is unknown and matters. */
static const Cell *value_before(const Simulator *simulator, const Overlay *values,
                                const Change *change) {
    const Variable *variable = change->variable;
    const Tick *tick = simulator->facts->tick;
    if (!change->path.count && change->kind != CHANGE_ADD) return variable->initial;
    const OverlayEntry *entry = overlay_find(values, variable, change->owner);
    if (entry) return entry->is_unknown ? NULL : entry->value;
    if (variable->storage == STORAGE_BLOCK)
        return tick_value(tick, variable, simulator->facts->lane);
    if (variable->storage == STORAGE_WORLD)
        depend_on_global(tick, variable, lane_bit(simulator->facts->lane));
    return view_value(tick->world, variable, handle_slot(change->owner));
}

/* `stored` is the variable's value after the change. Only effects heed an entity's own range. */
static bool is_in_range(const Simulator *simulator, const Change *change, const Cell *stored,
                        bool is_effect) {
    const Tick *tick = simulator->facts->tick;
    Variable variable = *change->variable;
    if (change->kind == CHANGE_CLEAR || !(variable.has_min || variable.has_max)) return true;
    if (is_effect)
        range_narrow(tick->entities,
                     change->owner ? handle_slot(change->owner)
                                   : tick->cursor.block->slots[simulator->facts->lane],
                     &variable);
    if (change_target_type(change)->key)
        return is_effect || map_is_within_range(&variable, stored->object);
    return variable_in_range(&variable, *key_path_find(tick->entities, variable.type, stored,
                                                       &change->path, change->path.count));
}

/* Changes a copy of the value, so no object of the world gets another reference. */
static bool apply_to_copy(Simulator *simulator, const Change *change, Cell *stored) {
    Tick *tick = simulator->facts->tick;
    const Type *type = change->variable->type;
    keep_value(simulator, type, stored);
    bool is_changed =
        change_apply((Storing){tick->entities, tick->buffers}, change, stored) == CHANGED;
    Object *changed = stored->object;
    keep_value(simulator, type, stored);
    if (type->is_object) object_release(tick->buffers, type, changed);
    return is_changed;
}

/* Reads the target and the value in `before`, and makes the change in `after`. `value` is NULL for
 * CHANGE_CLEAR. Returns false if the change is not possible. */
static bool make_change(Simulator *simulator, const Overlay *before, Overlay *after,
                        const Expr *target, ChangeKind kind, const Expr *value, bool is_effect) {
    Change change = {target_variable(target), &target->site, kind};
    const Variable *variable = change.variable;
    assert(variable);
    Knowledge place = find_target(simulator, before, target, &change),
              amount =
                  value ? simulated_value(simulator, before, value, change.value) : VALUE_KNOWN;
    /* An effect without a value is left out, unless its range must be checked. */
    if (place == VALUE_ABSENT || amount == VALUE_ABSENT)
        return is_effect && !variable->has_min && !variable->has_max;
    const Cell *old = place == VALUE_KNOWN && amount == VALUE_KNOWN
                          ? value_before(simulator, after, &change)
                          : NULL;
    Cell stored[MAX_WIDTH];
    if (old) cells_copy(stored, old, variable->type->width);
    if (old && !apply_to_copy(simulator, &change, stored)) return false;
    if (old && !is_in_range(simulator, &change, stored, is_effect)) {
        /* `add` does not fail on a shared value: the sum of all agents is brought into range. */
        if (is_effect || kind != CHANGE_ADD) return false;
        old = NULL;
    }
    put(simulator, after, variable, change.owner, old ? stored : NULL);
    return true;
}

bool simulated_assign(Simulator *simulator, Overlay *values, const Node *node, ChangeKind kind) {
    Overlay before = *values;
    return make_change(simulator, &before, values, node->arguments[0], kind,
                       kind == CHANGE_CLEAR ? NULL : node->arguments[1], false);
}

static bool writes(Simulator *simulator, const Node *node, const Variable *variable) {
    simulator->fuel += 1 + node->writes.count / 8;
    for (size_t i = 0; i < node->writes.count; i++) {
        if (node->writes.items[i] == variable) return true;
    }
    FOR_EACH_CHILD (child, node) {
        if (writes(simulator, child, variable)) return true;
    }
    return false;
}

const Expr *simulated_effects(Simulator *simulator, Overlay *values, const Node *body) {
    Overlay before = *values;
    for (size_t i = 0; simulator->model && i < simulator->model->effects.count &&
                       simulator->fuel <= simulator->most_fuel;
         i++) {
        const ModelEffect *effect = &simulator->model->effects.items[i];
        const Variable *variable = target_variable(effect->place);
        /* In `effect wood += 3  expands { chop  chop  chop }`, the game adds to a field only once.
         */
        bool is_prediction = variable->role == ROLE_FIELD || variable->role == ROLE_GLOBAL;
        if (body && is_prediction && effect->adds && writes(simulator, body, variable))
            simulated_write(simulator, values, variable, NULL);
        else if (!make_change(simulator, &before, values, effect->place,
                              effect->adds ? CHANGE_ADD : CHANGE_SET, effect->value, true))
            return effect->place;
    }
    return NULL;
}
