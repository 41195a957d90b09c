/* Walks through nodes, and goes back to the last choice when one of them would fail. The walk keeps
 * no stack of nodes: what follows a node's success depends only on the node's place in its tree. */
#include "planner/jobs/simulation.h"

#include "eval/life_cycle.h"
#include "planner/jobs/simulated_steps.h"
#include "program/action.h"

enum { FUEL_PER_NODE = 8 };

/* A point on a way: the node is about to be entered, or has succeeded. */
typedef struct {
    const Node *node;
    bool has_succeeded;
    WayState state;
} Position;

typedef struct {
    Simulator *simulator;
    const Node *end;
    Position at;
    VECTOR(Position) choices; /* where the other ways begin; the last is tried next */
    IdMap joins;              /* the states in which a choice of branches has ended */
    bool needs_search;
} Walk;

/* The functions that return bool below give false if the way ends at the node. */

static bool go_into(Walk *walk, const Node *node) {
    walk->at.node = node;
    walk->at.has_succeeded = false;
    return true;
}

static bool succeed_at(Walk *walk, const Node *node) {
    walk->at.node = node;
    walk->at.has_succeeded = true;
    return true;
}

static bool run_body(Walk *walk, const Node *node) {
    return node->first ? go_into(walk, node->first) : succeed_at(walk, node);
}

/* Notes another way, which enters `branch`. Without a branch, it lets the current node succeed. */
static void add_choice(Walk *walk, const Node *branch) {
    walk->simulator->fuel += FUEL_PER_NODE;
    PUSH_IN(walk->simulator->arena, walk->choices,
            (Position){branch ? branch : walk->at.node, !branch, walk->at.state});
}

static bool refuse(Walk *walk, RefusalKind kind, const Node *node, const Expr *expr) {
    return simulator_refuse(walk->simulator, (Refusal){kind, node, expr});
}

static bool may_hold(Walk *walk, RefusalKind kind, const Node *node, const Expr *condition) {
    const Expr *culprit = NULL;
    return simulated_test(walk->simulator, &walk->at.state.values, condition, &culprit) ||
           refuse(walk, kind, node, culprit);
}

/* ---- Guards ---- */

/* The outermost `look_ahead` of the walk above the node, or else the node itself. */
static const Node *outermost_look_ahead(const Walk *walk, const Node *node) {
    const Node *found = node;
    while (node != walk->end) {
        node = node->parent;
        if (node->type->admit) found = node;
    }
    return found;
}

/* A guard is tested again in the tick after `node` has waited, and so are the conditions of a
 * reactive sequence. That counts only in a `look_ahead`. The body of a plan's step may rely on a
 * guard's failure to end a branch. */
static bool guards_still_hold(Walk *walk, const Node *node) {
    const Node *top = outermost_look_ahead(walk, node);
    for (; node != top && !node->type->pins; node = node->parent) {
        const Node *parent = node->parent;
        walk->simulator->fuel++;
        if (parent->type->is_guard && !may_hold(walk, REFUSED_GUARD, parent, parent->arguments[0]))
            return false;
        bool is_reactive = parent->type->is_sequential && !node_resumes(parent);
        for (const Node *test = parent->first; is_reactive && test != node; test = test->next) {
            walk->simulator->fuel++;
            if (test->type->simulated_as == SIMULATED_TEST && !test->first && !test->is_trusted &&
                !may_hold(walk, REFUSED_GUARD, test, test->arguments[0]))
                return false;
        }
    }
    return true;
}

static bool succeed_after_waiting(Walk *walk, const Node *node) {
    return guards_still_hold(walk, node) && succeed_at(walk, node);
}

/* ---- Entering a node ---- */

static bool trust(Walk *walk, const Node *node) {
    WayState *state = &walk->at.state;
    state->is_all_unknown |= !forget_what_it_writes(walk->simulator, &state->values, node);
    return succeed_at(walk, node);
}

/* Stores the first `count` arguments in the node's cells. */
static bool bind_names(Walk *walk, const Node *node, size_t count) {
    Overlay *values = &walk->at.state.values;
    for (size_t i = 0; i < count; i++) {
        Cell value[MAX_WIDTH];
        Knowledge knowledge = simulated_value(walk->simulator, values, node->arguments[i], value);
        if (knowledge == VALUE_ABSENT) return refuse(walk, REFUSED_VALUE, node, node->arguments[i]);
        simulated_write(walk->simulator, values, node->cells.items[i],
                        knowledge == VALUE_KNOWN ? value : NULL);
    }
    return true;
}

/* The clock stands still in a simulation. */
static bool is_ready(Walk *walk, const Node *node) {
    const Overlay *values = &walk->at.state.values;
    const Facts *facts = walk->simulator->facts;
    const Expr *key = node->arguments[node->argument_count - 1];
    Cell value = {0};
    Knowledge knowledge = key ? simulated_value(walk->simulator, values, key, &value) : VALUE_KNOWN;
    if (knowledge == VALUE_ABSENT) return refuse(walk, REFUSED_VALUE, node, key);
    return knowledge == VALUE_UNKNOWN || values->is_detached ||
           node->type->is_ready(facts->tick, node, facts->lane, value) ||
           refuse(walk, REFUSED_TIMER, node, NULL);
}

static bool enter_body(Walk *walk, const Node *node) {
    if (node->type->is_ready && !is_ready(walk, node)) return false;
    for (size_t i = 0; i < node->writes.count; i++)
        simulated_write(walk->simulator, &walk->at.state.values, node->writes.items[i], NULL);
    if (node->first || !node->type->waits) return run_body(walk, node);
    return succeed_after_waiting(walk, node);
}

/* The choices are a stack, so the later children are put on it in reverse order. */
static bool enter_selector(Walk *walk, const Node *node) {
    if (!node->first) return refuse(walk, REFUSED_PLAINLY, node, NULL);
    size_t first = walk->choices.count;
    for (const Node *child = node->first->next; child; child = child->next) add_choice(walk, child);
    for (size_t last = walk->choices.count; first + 1 < last; first++, last--) {
        Position later = walk->choices.items[last - 1];
        walk->choices.items[last - 1] = walk->choices.items[first];
        walk->choices.items[first] = later;
    }
    return go_into(walk, node->first);
}

static bool enter_if(Walk *walk, const Node *node) {
    const Node *otherwise = node->first->next;
    SimulatedTruth truth = simulated_test(walk->simulator, &walk->at.state.values,
                                          node->arguments[0], &(const Expr *){NULL});
    if (truth == TRUTH_UNKNOWN) add_choice(walk, otherwise);
    if (truth != TRUTH_FALSE) return go_into(walk, node->first);
    return otherwise ? go_into(walk, otherwise) : succeed_at(walk, node);
}

static bool enter_switch(Walk *walk, const Node *node) {
    Simulator *simulator = walk->simulator;
    const Overlay *values = &walk->at.state.values;
    const Expr *local = node->data;
    size_t lane = simulator->facts->lane;
    Register cells;
    Knowledge knowledge =
        simulated_value(simulator, values, node->arguments[0], &cells[lane * local->type->width]);
    /* The real switch may be in the middle of its tick, with other lanes in its local. */
    Values *bound = &simulator->facts->tick->locals[local->index], real = *bound;
    *bound = (Values){cells, (Lanes)(knowledge == VALUE_KNOWN) << lane};
    const Node *chosen = node->first;
    for (; chosen && chosen->data; chosen = chosen->next) {
        SimulatedTruth truth =
            knowledge == VALUE_UNKNOWN
                ? TRUTH_UNKNOWN
                : simulated_test(simulator, values, chosen->data, &(const Expr *){NULL});
        if (truth == TRUTH_TRUE) break;
        if (truth == TRUTH_UNKNOWN) add_choice(walk, chosen);
    }
    *bound = real;
    return chosen ? go_into(walk, chosen) : succeed_at(walk, node);
}

/* The child holds only conditions, so it is walked by itself. */
static bool enter_negation(Walk *walk, const Node *node) {
    Simulator *simulator = walk->simulator;
    size_t refusals = simulator->refusal_count, unknowns = simulator->unknown_count;
    WayState state = walk->at.state;
    WayOutcome outcome = simulate_way(simulator, node->first, node->first, &state);
    simulator->refusal_count = refusals;
    if (outcome == WAY_FOUND && simulator->unknown_count == unknowns)
        return refuse(walk, REFUSED_PLAINLY, node, NULL);
    return succeed_at(walk, node);
}

/* Begins a round, or succeeds if none is left. `done` is 1 after a round, and otherwise 0. */
static bool next_round(Walk *walk, const Node *node, int64_t done) {
    Overlay *values = &walk->at.state.values;
    const Cell *left = simulated_read(walk->simulator, values, node->cells.items[0]);
    if (!left) return trust(walk, node);
    if (left->i <= done) return succeed_at(walk, node);
    simulated_write(walk->simulator, values, node->cells.items[0], &(Cell){.i = left->i - done});
    return go_into(walk, node->first);
}

static bool assign(Walk *walk, const Node *node, ChangeKind kind) {
    return simulated_assign(walk->simulator, &walk->at.state.values, node, kind)
               ? succeed_at(walk, node)
               : refuse(walk, REFUSED_CHANGE, node, node->arguments[0]);
}

/* The action must be bound. */
static bool finish_command(Walk *walk, const Node *node) {
    const Expr *impossible = simulate_command(walk->simulator, &walk->at.state, node);
    if (impossible) return refuse(walk, REFUSED_CHANGE, node, impossible);
    return node->type->waits ? succeed_after_waiting(walk, node) : succeed_at(walk, node);
}

static bool enter_command(Walk *walk, const Node *node) {
    Simulator *simulator = walk->simulator;
    const Action *action = node->data;
    const Overlay *values = &walk->at.state.values;
    bool expands = node->type->construct == CONSTRUCT_EXPANSION;
    if (expands && !bind_names(walk, node, action->parameter_count)) return false;
    const Expr *absent = NULL;
    if (expands) simulated_bind_stored(simulator, values, node);
    else
        absent = simulated_bind(simulator, values, action->model, node->arguments,
                                action->parameter_count);
    if (absent) return refuse(walk, REFUSED_VALUE, node, absent);
    const Expr *needs = action->model && !node->is_planned ? action->model->needs : NULL;
    if (needs && !may_hold(walk, REFUSED_CONDITION, node, needs)) return false;
    return node->first ? go_into(walk, node->first) : finish_command(walk, node);
}

static bool enter_search(Walk *walk, const Node *node) {
    switch (simulate_search(walk->simulator, &walk->at.state, node)) {
    case WAY_FOUND: return succeed_after_waiting(walk, node);
    case WAY_NONE: return false;
    case WAY_TOO_LONG: return trust(walk, node);
    case WAY_NEEDS_SEARCH: break;
    }
    walk->needs_search = true;
    return true;
}

static bool enter(Walk *walk, const Node *node) {
    if (node->is_trusted) return trust(walk, node);
    bool names_values = node->type->opens_scope || node->type->construct == CONSTRUCT_LET;
    if (names_values && !bind_names(walk, node, node->argument_count)) return false;
    switch (node->type->simulated_as) {
    case SIMULATED_SEQUENCE: return run_body(walk, node);
    case SIMULATED_SELECTOR: return enter_selector(walk, node);
    case SIMULATED_BODY: return enter_body(walk, node);
    case SIMULATED_TEST:
        return may_hold(walk, REFUSED_CONDITION, node, node->arguments[0]) && run_body(walk, node);
    case SIMULATED_OPTIONAL: add_choice(walk, NULL); return run_body(walk, node);
    case SIMULATED_NEGATION: return enter_negation(walk, node);
    case SIMULATED_IF: return enter_if(walk, node);
    case SIMULATED_SWITCH: return enter_switch(walk, node);
    case SIMULATED_REPEAT: return bind_names(walk, node, 1) && next_round(walk, node, 0);
    case SIMULATED_SET: return assign(walk, node, CHANGE_SET);
    case SIMULATED_ADD: return assign(walk, node, CHANGE_ADD);
    case SIMULATED_CLEAR: return assign(walk, node, CHANGE_CLEAR);
    case SIMULATED_COMMAND: return enter_command(walk, node);
    case SIMULATED_SEARCH: return enter_search(walk, node);
    case SIMULATED_FAILURE:
    case SIMULATED_NOT: break;
    }
    return refuse(walk, REFUSED_PLAINLY, node, NULL);
}

/* ---- After a node's success ---- */

static void forget_names(Walk *walk, const Node *node) {
    Overlay *values = &walk->at.state.values;
    for (size_t i = 0; node->first && i < node->cells.count; i++) {
        if (node->cells.items[i]->lifetime != LIFE_RUNNING) continue;
        walk->simulator->fuel += values->count;
        *values = overlay_without(walk->simulator->arena, *values, node->cells.items[i]);
    }
}

/* If another branch has led to the same state after this node, all ways from here have failed.
 * So 30 selectors in a row need not give 2^30 ways. */
static bool is_new_state(Walk *walk, const Node *node) {
    if (!walk->choices.count && !walk->joins.count) return true;
    const Overlay *values = &walk->at.state.values;
    walk->simulator->fuel += FUEL_PER_NODE + values->count / 8;
    uint64_t key = hash_add(overlay_hash(values), (uintptr_t)node);
    if (idmap_get(&walk->joins, key)) return false;
    idmap_put(&walk->joins, walk->simulator->facts->tick->buffers, key, 1);
    return true;
}

static bool has_branches(const Node *node) {
    SimulatedAs kind = node->type->simulated_as;
    return kind == SIMULATED_SELECTOR || kind == SIMULATED_OPTIONAL || kind == SIMULATED_IF ||
           kind == SIMULATED_SWITCH;
}

static bool go_on(Walk *walk, const Node *node) {
    const Node *parent = node->parent;
    forget_names(walk, node);
    if (has_branches(node) && !is_new_state(walk, node)) return false;
    switch (parent->type->simulated_as) {
    case SIMULATED_SEQUENCE:
        return node->next ? go_into(walk, node->next) : succeed_at(walk, parent);
    case SIMULATED_REPEAT: return next_round(walk, parent, 1);
    case SIMULATED_COMMAND:
        simulated_bind_stored(walk->simulator, &walk->at.state.values, parent);
        return finish_command(walk, parent);
    default: return succeed_at(walk, parent);
    }
}

/* ---- The walk ---- */

static WayOutcome find_way(Walk *walk) {
    Simulator *simulator = walk->simulator;
    for (;;) {
        simulator->fuel += FUEL_PER_NODE / 2;
        if (simulator->fuel > simulator->most_fuel) return WAY_TOO_LONG;
        if (walk->needs_search) return WAY_NEEDS_SEARCH;
        Position *at = &walk->at;
        if (at->state.is_all_unknown || (at->has_succeeded && at->node == walk->end))
            return WAY_FOUND;
        if ((at->has_succeeded ? go_on : enter)(walk, at->node)) continue;
        if (!walk->choices.count) return WAY_NONE;
        *at = walk->choices.items[--walk->choices.count];
    }
}

static WayOutcome finish_walk(Walk *walk, WayState *state) {
    WayOutcome outcome = find_way(walk);
    idmap_free(&walk->joins, walk->simulator->facts->tick->buffers);
    if (outcome != WAY_FOUND) return outcome;
    forget_names(walk, walk->end);
    *state = walk->at.state;
    return outcome;
}

WayOutcome simulate_way(Simulator *simulator, const Node *start, const Node *end, WayState *state) {
    return finish_walk(&(Walk){simulator, end, {start, false, *state}}, state);
}

WayOutcome simulate_rest_of_way(Simulator *simulator, const Node *action, const Node *end,
                                WayState *state) {
    Walk walk = {simulator, end, {action, true, *state}};
    simulated_bind_stored(simulator, &state->values, action);
    simulate_command(simulator, &walk.at.state, action);
    return finish_walk(&walk, state);
}
