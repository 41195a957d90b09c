/* Runs, compiles and describes `look_ahead`: see look_ahead.h. */
#include "library/achieve/look_ahead.h"

#include "compiler/node_builder.h"
#include "compiler/planning.h"
#include "library/achieve/achieve.h"
#include "library/achieve/search_log.h"
#include "planner/grounding/body_fingerprint.h"
#include "planner/jobs/simulation.h"
#include "state/dependencies.h"

/* All memory is about the last entry, if that found no way. */
enum { FLAG_FAILED, FLAG_TOO_LONG, FLAG_SEARCHED };
enum { CELL_FAILURE, CELL_WORDS }; /* a fingerprint, and the reason */

static const char too_long[] = "no way was found within the limit of a look ahead";

/* ---- One look ---- */

typedef struct {
    WayOutcome outcome;
    const char *reason; /* only if it has searched */
    Simulator simulator;
} Look;

/* Facts keep their agent awake. A look need not, because the expressions that it evaluates record
 * what they read. */
static Simulator begin_simulation(Tick *tick, unsigned lane, size_t most_fuel) {
    Dependencies *dependencies = tick->cursor.dependencies;
    tick->cursor.dependencies = NULL;
    Facts *facts = fresh_facts(tick, lane);
    tick->cursor.dependencies = dependencies;
    return (Simulator){facts, &facts->arena, &tick->planning->spare_job, most_fuel};
}

static const char *reason_of(const Look *look, Arena *arena) {
    if (look->reason) return look->reason;
    return look->outcome == WAY_NONE ? simulator_reason(&look->simulator, arena) : too_long;
}

/* The result of a look that searches depends on the planner's version, so it is logged. The entry
 * has the outcome, the fuel and the reason. It has the kind of a leg, because both are written
 * every time, and are read back in the same order. */
static void log_look(Tick *tick, unsigned lane, Look *look) {
    look->reason = look->outcome == WAY_FOUND ? "" : reason_of(look, tick->temporaries);
    search_log_add_thinking_work(tick, look->simulator.search_work);
    StreamWriter *writer =
        search_log_add(tick, LOG_LOOK, look->simulator.first_search, lane, false);
    write_number(writer, look->outcome);
    write_number(writer, look->simulator.fuel);
    write_text(writer, look->reason);
}

static void replay_look(Tick *tick, unsigned lane, Look *look) {
    StreamReader content;
    look->outcome = WAY_TOO_LONG;
    look->reason = too_long;
    if (!search_log_take(tick, LOG_LOOK, look->simulator.first_search, lane, &content)) return;
    look->outcome = (WayOutcome)read_below(&content, WAY_NEEDS_SEARCH);
    look->simulator.fuel = read_number(&content);
    thk_value reason = read_utf8(&content);
    look->reason = scratch_text(tick->temporaries, reason.as.text, reason.count);
}

/* A look gets half of the think's fuel that is left, so no number of looks can use all of it. */
static Look look_from(Tick *tick, unsigned lane, const Node *start, const Node *end) {
    size_t most_fuel = fuel_left(&tick->fuel, lane) / 2;
    Look look = {.simulator = begin_simulation(tick, lane, most_fuel)};
    bool is_replaying = search_log_is_replaying(tick);
    if (is_replaying) look.simulator.searcher = NULL;
    look.outcome = simulate_way(&look.simulator, start, end, &(WayState){0});
    if (look.simulator.first_search) {
        keep_awake(tick, lane_bit(lane));
        (is_replaying ? replay_look : log_look)(tick, lane, &look);
    }
    fuel_take(&tick->fuel, lane, look.simulator.fuel < most_fuel ? look.simulator.fuel : most_fuel);
    return look;
}

/* A look that is too long lets the node in, because an earlier look has chosen to come here. */
static Lanes admit(Tick *tick, const Node *node, Lanes lanes) {
    /* In release 0.1.0, the body of a step did not look ahead. */
    if (tick->world->has_first_rules) return lanes;
    FOR_EACH_LANE (lane, lanes) {
        if (look_from(tick, lane, node, node->way_end).outcome == WAY_NONE)
            lanes &= ~lane_bit(lane);
    }
    return lanes;
}

/* ---- The node ---- */

static bool has_flag(const Tick *tick, const Node *node, size_t flag, unsigned lane) {
    return has_lane(*node_flag(tick, node, flag), lane);
}

static void set_flag(const Tick *tick, const Node *node, size_t flag, unsigned lane, bool value) {
    bit_set_put(node_flag(tick, node, flag), lane, value);
}

/* Tells two failures without a search apart, so that the same one is not put into words again. */
static uint64_t fingerprint_refusal(const Look *look) {
    const Simulator *simulator = &look->simulator;
    Refusal refusal = simulator->first_refusal;
    if (look->outcome != WAY_NONE) return 0;
    uint64_t hash =
        hash_add(hash_add(refusal.kind, simulator->refusal_count > 1), refusal.node->id);
    return hash_add(hash, refusal.expr ? refusal.expr->site.offset : 0);
}

/* What a look that searches depends on. A body that reads other entities counts as changed at
 * regular times. */
static uint64_t fingerprint_reads(Tick *tick, const Node *node, unsigned lane) {
    const SimulatedBody *body = node->data;
    uint64_t fingerprints[LANE_COUNT];
    fingerprints[lane] = 1;
    fingerprint_body(tick, body, lane_bit(lane), fingerprints);
    if (!body->reads_world) return fingerprints[lane];
    Cell next_look[LANE_COUNT];
    next_look[lane].i = (tick->now / TIME_BETWEEN_ROLE_CHECKS + 1) * TIME_BETWEEN_ROLE_CHECKS;
    depend_on_deadlines(tick, next_look, lane_bit(lane));
    return hash_add(fingerprints[lane], next_look[lane].bits);
}

static void note_failure(Tick *tick, const Node *node, unsigned lane, const Look *look) {
    bool has_searched = look->simulator.first_search;
    uint64_t fingerprint =
        has_searched ? fingerprint_reads(tick, node, lane) : fingerprint_refusal(look);
    uint64_t *known = &node_cells(tick, node, CELL_FAILURE)[lane].bits;
    if (has_flag(tick, node, FLAG_FAILED, lane) && *known == fingerprint) return;
    *known = fingerprint;
    set_flag(tick, node, FLAG_FAILED, lane, true);
    set_flag(tick, node, FLAG_TOO_LONG, lane, look->outcome != WAY_NONE);
    set_flag(tick, node, FLAG_SEARCHED, lane, has_searched);
    const char *reason = reason_of(look, tick->temporaries);
    Cell words[MAX_WIDTH] = {
        {.object = string_temporary(tick->temporaries, reason, strlen(reason))}};
    value_store(tick->shared.heap, &string_type, node_value(tick, node, CELL_WORDS, lane), words);
}

/* Searches that found nothing are not repeated until something that the body reads has changed. */
static bool has_way(Tick *tick, const Node *node, unsigned lane) {
    if (has_flag(tick, node, FLAG_FAILED, lane) && has_flag(tick, node, FLAG_SEARCHED, lane) &&
        node_cells(tick, node, CELL_FAILURE)[lane].bits == fingerprint_reads(tick, node, lane))
        return false;
    Look look = look_from(tick, lane, node, node);
    if (look.outcome == WAY_FOUND) set_flag(tick, node, FLAG_FAILED, lane, false);
    else note_failure(tick, node, lane, &look);
    return look.outcome == WAY_FOUND;
}

static Outcome look_ahead_tick(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, entering(tick, node, lanes)) {
        if (!has_way(tick, node, lane)) lanes &= ~lane_bit(lane);
    }
    return node_tick(tick, node->first, lanes);
}

static bool look_ahead_link(NodeBuilder *builder) {
    Node *node = builder->node;
    node->gives = node->first->gives | MAY_FAIL;
    node->data = prepare_look_ahead(builder->compiler, node);
    return node->data != NULL;
}

/* ---- agent.inspect ---- */

/* The innermost running node that a simulation can begin at. */
static const Node *running_step(const Tick *tick, const Node *node, unsigned lane) {
    FOR_EACH_CHILD (child, node) {
        if (!has_lane(running(tick, child), lane)) continue;
        return child->is_trusted || child->type->plans ? child : running_step(tick, child, lane);
    }
    return node;
}

static void describe_steps(Arena *arena, const WayStep *last, WireMap *entry) {
    size_t count = 0;
    double cost = 0;
    for (const WayStep *step = last; step; step = step->earlier) count++;
    thk_value *steps = TAKE_ARRAY(arena, thk_value, count);
    size_t at = count;
    for (const WayStep *step = last; step; step = step->earlier) {
        steps[--at] = step->step;
        cost += step->cost;
    }
    wire_put(arena, entry, "steps", thk_array(steps, count));
    wire_put(arena, entry, "cost", thk_float(cost));
}

/* Looks again, from where the agent is. */
static void describe_way(Tick *tick, const Node *node, unsigned lane, WireMap *entry) {
    Arena *arena = tick->results;
    Look look = {.simulator = begin_simulation(tick, lane, MOST_SIMULATION_FUEL)};
    /* The steps' values point into this arena. */
    look.simulator.arena = arena;
    look.simulator.lists_steps = true;
    const Node *step = running_step(tick, node, lane);
    WayState state = {0};
    look.outcome = (step->type->has_ticket ? simulate_rest_of_way
                                           : simulate_way)(&look.simulator, step, node, &state);
    static const char *const statuses[] = {
        [WAY_FOUND] = "found", [WAY_NONE] = "none", [WAY_TOO_LONG] = "budget"};
    wire_put(arena, entry, "status", thk_string(statuses[look.outcome]));
    if (look.outcome == WAY_FOUND) describe_steps(arena, state.steps, entry);
    else wire_put(arena, entry, "reason", thk_string(reason_of(&look, arena)));
}

static thk_value look_ahead_describe(Tick *tick, const Node *node, unsigned lane) {
    bool is_running = has_lane(running(tick, node), lane);
    if (!is_running && !has_flag(tick, node, FLAG_FAILED, lane)) return thk_nil();
    Arena *arena = tick->results;
    WireMap entry = node_describe(arena, node);
    if (is_running) {
        describe_way(tick, node, lane, &entry);
        return wire_map(entry);
    }
    const Object *reason = node_value(tick, node, CELL_WORDS, lane)->object;
    wire_put(arena, &entry, "status",
             thk_string(has_flag(tick, node, FLAG_TOO_LONG, lane) ? "budget" : "none"));
    wire_put(arena, &entry, "reason",
             thk_string(scratch_text(arena, string_bytes(reason), object_count(reason))));
    return wire_map(entry);
}

/* ---- Reloads: any edit may give a way, or move the lines that the reason names ---- */

static bool look_ahead_prepare_reload(NodeEdit *edit) {
    edit->needs_apply = true;
    return true;
}

static void look_ahead_apply_reload(Tick *tick, const NodeEdit *edit) {
    *node_flag(tick, edit->to, FLAG_FAILED) = 0;
}

const NodeType look_ahead_nodes[] = {
    {"look_ahead",
     "Simulates its body through the actions' `needs` and `effect`, and runs the first way that "
     "works to the end; failure if there is none. A selector in it skips the children through "
     "which no such way leads.",
     "look_ahead { selector { sequence { check(is_armed)  shoot }  sequence { arm  shoot } } }",
     look_ahead_tick, CHILDREN_BODY, .passes_success = true, .is_tidy = true,
     .has_only_cache = true, .simulated_as = SIMULATED_BODY,
     .flags = {{"failed", LIFE_KEPT}, {"too_long", LIFE_KEPT}, {"searched", LIFE_KEPT}},
     .cells = {{NULL, LIFE_KEPT, &int_type}, {NULL, LIFE_KEPT, &string_type}},
     .link = look_ahead_link, .admit = admit, .describe_plan = look_ahead_describe,
     .reload = {look_ahead_prepare_reload, .apply = look_ahead_apply_reload}},
    {0}};
