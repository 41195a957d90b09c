/* Simulates single actions, searches, and the plans that those find. */
#include "planner/jobs/simulated_steps.h"

#include "eval/action_state.h"

/* ---- Actions ---- */

/* The brain does not say where the game takes the agent. So any action that is given a place may
 * have moved it. An effect on `pos` counts as a move by itself. */
static bool has_place(const Expr *const *arguments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (arguments[i]->type == &entity_type || arguments[i]->type == &vec_type) return true;
    }
    return false;
}

static bool may_move_agent(const Node *node) {
    const Action *action = node->type->has_ticket ? node->data : NULL;
    return action && (has_place(node->arguments, action->parameter_count) ||
                      (action->model && action->model->at));
}

bool forget_what_it_writes(Simulator *simulator, Overlay *values, const Node *node) {
    if (node->type->is_opaque || node->type->writes_any_var) return false;
    if (++simulator->fuel > simulator->most_fuel) return true;
    for (size_t i = 0; i < node->writes.count && simulator->fuel <= simulator->most_fuel; i++)
        simulated_write(simulator, values, node->writes.items[i], NULL);
    if (node->type->binds_result && node->data)
        simulated_write(simulator, values, node->data, NULL);
    if (may_move_agent(node)) simulated_move(simulator, values);
    FOR_EACH_CHILD (child, node) {
        if (!forget_what_it_writes(simulator, values, child)) return false;
    }
    return true;
}

static void add_step(Simulator *simulator, WayState *state, thk_value step, double cost) {
    WayStep *added = TAKE_ARRAY(simulator->arena, WayStep, 1);
    *added = (WayStep){state->steps, step, cost};
    state->steps = added;
}

/* An argument that is not known is left out. */
static void list_action(Simulator *simulator, WayState *state, const Node *node) {
    const Tick *tick = simulator->facts->tick;
    const Action *action = node->data;
    const thk_value *names = simulator->facts->brain->actions.items[action->index].parameters;
    WireMap step = {0}, arguments = {0};
    for (size_t i = 0; i < action->parameter_count; i++) {
        const Expr *argument = action->model ? action->model->locals[i] : node->arguments[i];
        Cell value[MAX_WIDTH];
        if (simulated_value(simulator, &state->values, argument, value) == VALUE_KNOWN)
            wire_put(tick->results, &arguments, names[i].as.text,
                     value_to_wire(tick->entities, tick->results, argument->type, value));
    }
    Cell cost = {.f = 1};
    if (action->model && action->model->cost &&
        simulated_value(simulator, &state->values, action->model->cost, &cost) != VALUE_KNOWN)
        cost.f = 1;
    wire_put(tick->results, &step, "action", thk_string(node->title));
    wire_put(tick->results, &step, "args", wire_map(arguments));
    wire_put(tick->results, &step, "cost", thk_float(cost.f));
    add_step(simulator, state, wire_map(step), cost.f);
}

const Expr *simulate_command(Simulator *simulator, WayState *state, const Node *node) {
    if (simulator->lists_steps && node->type->has_ticket) list_action(simulator, state, node);
    const Expr *impossible = simulated_effects(simulator, &state->values, node->first);
    const Variable *answer = node->type->has_ticket ? action_answer_var(node, true) : NULL;
    if (answer) simulated_write(simulator, &state->values, answer, NULL);
    if (may_move_agent(node)) simulated_move(simulator, &state->values);
    return impossible;
}

/* ---- Plans ---- */

/* The step's arguments must be bound. */
static WayOutcome run_body(Simulator *simulator, const Node *step, WayState *state) {
    bool was_detached = state->values.is_detached;
    size_t refusals = simulator->refusal_count;
    state->values.is_detached = true;
    WayOutcome outcome = simulate_way(simulator, step, step, state);
    if (outcome == WAY_FOUND) simulator->refusal_count = refusals;
    state->values.is_detached = was_detached;
    return state->is_all_unknown ? WAY_TOO_LONG : outcome;
}

WayOutcome simulate_moves(Simulator *simulator, const PlanMoves *moves, WayState *state,
                          PlanStop *stop) {
    /* The planner has tested the moves, but not against what a body does. */
    bool is_after_body = false;
    for (size_t i = 0; i < moves->count; i++) {
        if (++simulator->fuel > simulator->most_fuel) return WAY_TOO_LONG;
        const StepSchema *schema = moves->items[i].schema;
        const Model *model = schema->model;
        facts_bind_move(simulator->facts, &moves->items[i]);
        if (simulated_bind(simulator, &state->values, model, schema->arguments,
                           model ? model->own_count : 0))
            return WAY_TOO_LONG;
        if (schema->at) simulated_move(simulator, &state->values);
        if (is_after_body && !simulated_needs_may_hold(simulator, &state->values, schema))
            return WAY_NONE;
        if (!model) continue;
        if (model->body) {
            WayOutcome outcome = run_body(simulator, model->body->root, state);
            *stop = (PlanStop){i, .undoes_rest = outcome == WAY_FOUND};
            if (outcome != WAY_FOUND) return outcome;
            is_after_body = true;
            continue;
        }
        if (simulated_effects(simulator, &state->values, NULL))
            return is_after_body ? WAY_NONE : WAY_TOO_LONG;
        if (has_place(model->locals, model->local_count)) simulated_move(simulator, &state->values);
    }
    return WAY_FOUND;
}

/* ---- Searches ---- */

static void list_plan(Simulator *simulator, WayState *state, const PlanMoves *moves) {
    thk_value steps = moves_describe(simulator->facts->tick->results, simulator->facts->brain,
                                     moves->items, moves->count);
    for (uint32_t i = 0; i < steps.count; i++)
        add_step(simulator, state, thk_item(steps, i), thk_get(thk_item(steps, i), "cost").as.real);
}

WayOutcome simulate_search(Simulator *simulator, WayState *state, const Node *node) {
    if (!simulator->first_search) simulator->first_search = node;
    if (!simulator->searcher) return WAY_NEEDS_SEARCH;
    Plan plan = simulated_search(simulator, &state->values, node);
    if (plan.outcome == SEARCH_RUNNING) return WAY_TOO_LONG;
    if (plan.outcome != SEARCH_FOUND) {
        simulator_refuse(simulator,
                         (Refusal){REFUSED_SEARCH, node,
                                   .text = scratch_format(simulator->arena, "%s", plan.reason)});
        return WAY_NONE;
    }
    /* A body among the moves may search with the same job. */
    PlanMoves moves = {0};
    RESERVE_IN(simulator->arena, moves, plan.moves.count);
    for (size_t i = 0; i < plan.moves.count; i++)
        PUSH_IN(simulator->arena, moves, plan.moves.items[i]);
    size_t refusals = simulator->refusal_count;
    WayState after = *state;
    WayOutcome outcome = simulate_moves(simulator, &moves, &after, &(PlanStop){0});
    simulator->refusal_count = refusals;
    if (outcome != WAY_FOUND) return WAY_TOO_LONG;
    state->values = after.values;
    if (simulator->lists_steps) list_plan(simulator, state, &moves);
    return WAY_FOUND;
}
