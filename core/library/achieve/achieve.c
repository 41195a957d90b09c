/* Runs an `achieve` node while agents think: takes the plan's steps, checks that the rest of the
 * plan still works, and asks for a new plan when it does not. Start at achieve_tick. phases.h draws
 * the phases and their transitions. */
#include "library/achieve/achieve.h"

#include "library/achieve/logged_results.h"
#include "planner/grounding/avoidance.h"
#include "planner/grounding/body_fingerprint.h"
#include "search/tuning.h"
#include "state/dependencies.h"

static PlanMove current_move(const Tick *tick, const Node *node, unsigned lane) {
    return achieve_move(tick, node, lane, *achieve_next_move(tick, node, lane));
}

static bool has_all_entities(const PlanMove *move) {
    for (size_t i = 0; i < count_lanes(move->schema->roles); i++) {
        if (!move->bindings[i].entity) return false;
    }
    return true;
}

/* Whether a failure of the move counts against its entities. If one of them has been removed, that
 * explains the failure. */
static bool can_be_blamed(const Tick *tick, const PlanMove *move) {
    return roles_that_avoid(tick->world->brain, move->schema->roles) && has_all_entities(move);
}

/* Records the failure against the entities of the current step. */
static void note_failure(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes) {
        PlanMove move = current_move(tick, node, lane);
        if (can_be_blamed(tick, &move)) move_note_failure(fresh_facts(tick, lane), &move);
    }
}

/* Ticks a child. The plan advances if the child succeeds, and is dropped if it fails. Returns the
 * lanes for which the child is still running. */
static Lanes tick_child(Tick *tick, const Node *node, const Node *child, Lanes lanes) {
    Outcome outcome = node_tick(tick, child, lanes);
    bool is_travel = child == achieve_data(node)->travel_child;
    Lanes failed = failures(tick, lanes, outcome);
    note_failure(tick, node, failed);
    achieve_drop_plan(tick, node, failed);
    FOR_EACH_LANE (lane, outcome.success) {
        *achieve_next_move(tick, node, lane) += !is_travel;
        achieve_set_flag(tick, node, ACHIEVE_IS_AT_WAYPOINT, lane, is_travel);
    }
    *node_flag(tick, node, ACHIEVE_IS_CHECKED) &= ~outcome.success;
    return outcome.running;
}

/* Ticks the children that were running. Returns the lanes for which one still is. `*acting` gets
 * those of them that are in a step, and not on the way to it. */
static Lanes resume_children(Tick *tick, const Node *node, Lanes lanes, Lanes *acting) {
    Lanes busy = 0;
    FOR_EACH_CHILD (child, node) {
        Lanes resumed = lanes & running(tick, child);
        if (!resumed) continue;
        Lanes still_running = tick_child(tick, node, child, resumed);
        busy |= still_running;
        if (child != achieve_data(node)->travel_child) *acting |= still_running;
    }
    return busy;
}

/* ---- PHASE_NEEDS_PLAN ---- */

/* Whether the agent's roles or places have changed since its search failed. The check costs a query
 * for each role, so it is not done in every tick. The answer depends on counted work, so it goes
 * into the search log. */
static bool have_roles_changed(Tick *tick, const Node *node, unsigned lane) {
    int64_t *next_check = achieve_next_role_check(tick, node, lane);
    bool is_due = *next_check <= tick->now;
    depend_on_deadlines(tick, node_cells(tick, node, CELL_NEXT_ROLE_CHECK), lane_bit(lane));
    if (is_due) *next_check = tick->now + TIME_BETWEEN_ROLE_CHECKS;
    if (search_log_is_replaying(tick))
        return search_log_take(tick, LOG_ROLES_CHANGED, node, lane, &(StreamReader){0});
    const Problem *problem = achieve_data(node)->problem;
    if (!is_due || *achieve_failed_roles_fingerprint(tick, node, lane) ==
                       fingerprint_roles_and_places(fresh_facts(tick, lane), problem))
        return false;
    search_log_add(tick, LOG_ROLES_CHANGED, node, lane, false);
    return true;
}

/* The lanes whose last search found no plan, and for which nothing has changed since. If a step's
 * body reads other entities, the world counts as changed when the next check of roles is due. */
static Lanes still_without_plan(Tick *tick, const Node *node, Lanes lanes,
                                const uint64_t *fingerprints) {
    const Problem *problem = achieve_data(node)->problem;
    lanes &= achieve_flagged(tick, node, ACHIEVE_HAS_FAILED);
    FOR_EACH_LANE (lane, lanes) {
        bool is_same = *achieve_failed_fingerprint(tick, node, lane) ==
                       fingerprints[lane] + *achieve_stage(tick, node, lane);
        if (is_same && step_bodies_read_world(tick, problem)) {
            depend_on_deadlines(tick, node_cells(tick, node, CELL_NEXT_ROLE_CHECK), lane_bit(lane));
            is_same = tick->now < *achieve_next_role_check(tick, node, lane);
        }
        if (is_same && problem->has_roles_or_places)
            is_same = !have_roles_changed(tick, node, lane);
        lanes &= ~((Lanes)!is_same << lane);
    }
    return lanes;
}

/* The lanes for which running this node would interrupt another branch of the tree. Returns none if
 * a node above binds names, because a recheck runs while the node does not, and could not read
 * those names. */
static Lanes would_interrupt(const Tick *tick, const Node *node, Lanes lanes) {
    Lanes others = 0;
    for (const Node *parent = node->parent; parent && lanes; node = parent, parent = node->parent) {
        if (parent->type->binds_names || parent->type->construct == CONSTRUCT_EXPANSION ||
            (parent->type->opens_scope && parent->argument_count))
            return 0;
        FOR_EACH_CHILD (child, parent)
            others |= child == node || parent->type->is_concurrent ? 0 : running(tick, child);
    }
    return lanes & others;
}

/* Asks for a plan for each lane. Returns the lanes that fail at once instead, because nothing has
 * changed since their last search found no plan. */
static Lanes look_for_plans(Tick *tick, const Node *node, Lanes lanes,
                            const uint64_t *fingerprints) {
    Lanes unchanged = still_without_plan(tick, node, lanes, fingerprints);
    Lanes searching = lanes & ~unchanged;
    Lanes failed_before = searching & achieve_flagged(tick, node, ACHIEVE_HAS_FAILED);
    Lanes rechecking = would_interrupt(tick, node, entering(tick, node, failed_before));
    FOR_EACH_LANE (lane, searching)
        achieve_request_plan(tick, node, lane, has_lane(rechecking, lane));
    return unchanged;
}

/* ---- PHASE_FOLLOWING_PLAN: checking the plan ---- */

/* Simulates the steps that are left. Once that has used a think's fuel, the later steps are assumed
 * to work. The limit is in fuel and not in work, so the answer needs no entry in the search log. */
static bool rest_works(Facts *facts, const Node *node, PlanState state, StepProgress progress) {
    const Tick *tick = facts->tick;
    uint64_t most_fuel = facts->fuel + FUEL_PER_THINK;
    for (size_t i = *achieve_next_move(tick, node, facts->lane);
         i < achieve_move_count(tick, node, facts->lane) && facts->fuel <= most_fuel;
         i++, progress = STEP_WAITING) {
        PlanMove move = achieve_move(tick, node, facts->lane, i);
        if (!has_all_entities(&move) || !simulate(facts, &facts->arena, &state, &move, progress))
            return false;
    }
    return true;
}

static bool still_works(Tick *tick, const Node *node, unsigned lane, bool is_acting) {
    Facts *facts = fresh_facts(tick, lane);
    for (StepProgress progress = STEP_WAITING;
         progress <= (is_acting ? STEP_HAS_ADDED : STEP_WAITING); progress++) {
        if (rest_works(facts, node, (PlanState){0}, progress)) return true;
    }
    return false;
}

/* The plan has stopped working just as a step succeeded. If the step's predicted effects would
 * repair it, the game has not made them true, and the step counts as failed. */
static void note_missing_effects(Tick *tick, const Node *node, unsigned lane) {
    size_t done = *achieve_next_move(tick, node, lane);
    while (done && !achieve_move(tick, node, lane, done - 1).schema->model) done--;
    if (!done || tick->world->has_first_rules) return;
    PlanMove step = achieve_move(tick, node, lane, done - 1);
    if (!can_be_blamed(tick, &step)) return;
    Facts *facts = fresh_facts(tick, lane);
    for (StepProgress progress = STEP_BEGUN; progress <= STEP_HAS_ADDED; progress++) {
        PlanState predicted = {0};
        simulate_predictions(facts, &facts->arena, &predicted, &step, progress);
        if (!rest_works(facts, node, predicted, STEP_WAITING)) continue;
        move_note_failure(facts, &step);
        return;
    }
}

/* A goal that names roles can be tested only with the plan's entities. */
static bool is_met_early(Tick *tick, const Node *node, unsigned lane) {
    const Achieve *achieve = node->data;
    if (achieve->condition || achieve->problem->goal->stages.count > 1) return false;
    PlanMove last = achieve_move(tick, node, lane, achieve_move_count(tick, node, lane) - 1);
    Facts *facts = fresh_facts(tick, lane);
    return has_all_entities(&last) &&
           simulate(facts, &facts->arena, &(PlanState){0}, &last, STEP_WAITING);
}

static void interrupt_steps(Tick *tick, const Node *node, Lanes lanes) {
    for (const Node *child = node->first; child && lanes; child = child->next)
        node_interrupt(tick, child, lanes);
}

/* Drops the plans that no longer reach the goal, and returns the lanes whose goal is already true.
 * `acting` has the lanes that are in the middle of a step. The steps of `spared` are left running.
 * Simulating a plan is expensive, so it is done only when the fingerprint of the facts has changed.
 */
static Lanes check_plans(Tick *tick, const Node *node, Lanes lanes, Lanes acting, Lanes spared,
                         const uint64_t *plain_fingerprints) {
    const Problem *problem = achieve_data(node)->problem;
    Lanes *is_checked = node_flag(tick, node, ACHIEVE_IS_CHECKED), broken = 0, met = 0;
    Lanes after_step = ~(*is_checked | achieve_flagged(tick, node, ACHIEVE_IS_AT_WAYPOINT));
    uint64_t fingerprints[LANE_COUNT];
    FOR_EACH_LANE (lane, lanes) fingerprints[lane] = plain_fingerprints[lane];
    if (lanes && problem->has_roles_or_places) {
        Values bindings[MAX_ROLES];
        Lanes ambiguous = achieve_remaining_bindings(tick, node, lanes, bindings);
        fingerprint_bound_facts(tick, problem, bindings, lanes & ~ambiguous, fingerprints);
        *is_checked &= ~ambiguous;
    }
    FOR_EACH_LANE (lane, lanes) {
        uint64_t *checked = achieve_checked_fingerprint(tick, node, lane);
        bool is_same = has_lane(*is_checked, lane) && *checked == fingerprints[lane];
        if (!is_same && is_met_early(tick, node, lane)) met |= lane_bit(lane);
        else if (achieve_is_evicted(tick, node, lane)) broken |= lane_bit(lane);
        else if (!is_same && !still_works(tick, node, lane, has_lane(acting, lane))) {
            broken |= lane_bit(lane);
            if (has_lane(after_step & ~children_running(tick, node), lane))
                note_missing_effects(tick, node, lane);
        }
        *checked = fingerprints[lane];
    }
    *is_checked |= lanes;
    interrupt_steps(tick, node, broken & ~spared);
    achieve_drop_plan(tick, node, broken);
    return met;
}

/* ---- PHASE_FOLLOWING_PLAN: taking steps ---- */

/* Whether the move's entities still fit their roles. A role that an earlier step has used is not
 * checked, because that step may have changed its entity on purpose. */
static bool new_entities_fit(Facts *facts, const Node *node, const PlanMove *move) {
    const Tick *tick = facts->tick;
    RoleSet roles = move->schema->roles, used = 0;
    for (size_t i = 0; roles && i < *achieve_next_move(tick, node, facts->lane); i++)
        used |= achieve_move(tick, node, facts->lane, i).schema->roles;
    FOR_EACH_LANE (number, roles) {
        const PlanRole *role = facts->brain->roles.items[number];
        if ((role->is_each || !has_lane(used, number)) && !role_still_fits(facts, role))
            return false;
    }
    return true;
}

/* Returns the travel child, or NULL if the agent is at the step's place. Sets `*is_lost` if there
 * is no way. A leg starts at the last waypoint, so an agent that stops just short of it is not sent
 * there again. */
static const Node *travel_to(Facts *facts, const Node *node, const StepSchema *schema,
                             bool *is_lost) {
    const Tick *tick = facts->tick;
    Cell *waypoint = achieve_waypoint(tick, node, facts->lane), from[VEC_WIDTH];
    int64_t location = location_of(facts, start_of(schema));
    cells_copy(from,
               achieve_has_flag(tick, node, ACHIEVE_IS_AT_WAYPOINT, facts->lane)
                   ? waypoint
                   : facts->locations.items[0].point,
               VEC_WIDTH);
    Leg leg =
        location < 0 ? (Leg){LEG_NO_WAY} : logged_travel_leg(facts, node, from, (size_t)location);
    *is_lost = leg.status == LEG_NO_WAY;
    if (leg.status != LEG_TO_WAYPOINT) return NULL;
    cells_copy(waypoint, leg.waypoint, VEC_WIDTH);
    return achieve_data(node)->travel_child;
}

/* Starts the step, or the travel to its place. Returns whether that is still running. */
static bool begin_step(Tick *tick, const Node *node, unsigned lane, const PlanMove *move) {
    const Model *model = move->schema->model;
    Facts *facts = fresh_facts(tick, lane);
    facts_bind_move(facts, move);
    if (!new_entities_fit(facts, node, move)) {
        achieve_drop_plan(tick, node, lane_bit(lane));
        return false;
    }
    bool is_lost = false;
    const Node *child = move->schema->at && !move->schema->arrival
                            ? travel_to(facts, node, move->schema, &is_lost)
                            : NULL;
    if (is_lost) {
        note_failure(tick, node, lane_bit(lane));
        achieve_drop_plan(tick, node, lane_bit(lane));
        return false;
    }
    if (!model && child) return tick_child(tick, node, child, lane_bit(lane));
    if (!model) {
        *achieve_next_move(tick, node, lane) += 1;
        achieve_set_flag(tick, node, ACHIEVE_IS_AT_WAYPOINT, lane, false);
        return false;
    }
    if (!child) child = achieve_data(node)->action_children[model->action];
    Cell *arguments =
        TAKE_ARRAY(tick->temporaries, Cell, (model->own_count + LANE_COUNT) * MAX_WIDTH);
    for (size_t i = 0; i < model->own_count; i++) {
        /* Offset the lanes' cells so that this lane's cell of each argument is at a different
         * address. */
        size_t width = model->locals[i]->type->width;
        Cell *cells = &arguments[i * MAX_WIDTH + lane * (MAX_WIDTH - width)];
        bool has_value = facts_evaluate(facts, move->schema->arguments[i], &cells[lane * width]);
        tick->locals[model->locals[i]->index] = (Values){cells, (Lanes)has_value << lane};
    }
    return tick_child(tick, node, child, lane_bit(lane));
}

/* Starts steps until one keeps running. Returns whether the goal is met. */
static bool start_next_steps(Tick *tick, const Node *node, unsigned lane) {
    const Achieve *achieve = node->data;
    uint64_t *stage = achieve_stage(tick, node, lane);
    while (achieve_has_flag(tick, node, ACHIEVE_HAS_PLAN, lane) &&
           tick_spend(tick, lane, FUEL_PER_MESSAGE, &node->site) &&
           !has_lane(tick->errors.lanes, lane)) {
        PlanMove move = current_move(tick, node, lane);
        /* The last step may have changed more than its effects say, so check the next move
         * again. */
        Facts *facts =
            achieve_has_flag(tick, node, ACHIEVE_IS_CHECKED, lane) ? NULL : fresh_facts(tick, lane);
        if (facts && !simulate(facts, &facts->arena, &(PlanState){0}, &move, STEP_WAITING))
            return false;
        if (move.schema->model || move.schema->at) {
            if (begin_step(tick, node, lane, &move)) return false;
            continue;
        }
        *achieve_next_move(tick, node, lane) += 1;
        if (move.depth) continue;
        if (++*stage == achieve->problem->goal->stages.count) return true;
    }
    return false;
}

/* Starts the next step of each lane. Returns the lanes whose plan has reached the goal. */
static Lanes follow_plans(Tick *tick, const Node *node, Lanes lanes) {
    Lanes met = 0;
    FOR_EACH_LANE (lane, lanes) met |= (Lanes)start_next_steps(tick, node, lane) << lane;
    return met;
}

/* ---- The first think after a reload ---- */

/* The steps that may outlive their plans, because a reload has changed the problem. */
typedef struct {
    Lanes lanes;
    PlanMove *moves; /* by lane */
} SparedSteps;

static SparedSteps spare_steps(Tick *tick, const Node *node, Lanes acting) {
    SparedSteps spared = {notes_take(tick->cursor.block, node->id, NOTE_KEEP_STEP, acting)};
    if (spared.lanes) spared.moves = TAKE_ARRAY(tick->temporaries, PlanMove, LANE_COUNT);
    FOR_EACH_LANE (lane, spared.lanes) spared.moves[lane] = current_move(tick, node, lane);
    return spared;
}

static bool is_same_step(const PlanMove *a, const PlanMove *b) {
    bool is_same = a->schema == b->schema;
    for (size_t i = 0; is_same && i < count_lanes(a->schema->roles); i++)
        is_same = a->bindings[i].entity == b->bindings[i].entity;
    return is_same;
}

/* Returns the lanes whose new plan begins with the spared step, and interrupts the other steps. */
static Lanes keep_same_steps(Tick *tick, const Node *node, SparedSteps spared) {
    Lanes kept = 0;
    FOR_EACH_LANE (lane, spared.lanes & achieve_lanes_in(tick, node, PHASE_FOLLOWING_PLAN)) {
        PlanMove first = current_move(tick, node, lane);
        kept |= (Lanes)is_same_step(&first, &spared.moves[lane]) << lane;
    }
    interrupt_steps(tick, node, spared.lanes & ~kept);
    return kept;
}

/* ---- PHASE_ERROR ---- */

static void raise_errors(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes) {
        const Object *reason = achieve_reason(tick, node, lane);
        tick_fail(tick, lane_bit(lane), &node->site,
                  scratch_text(tick->temporaries, string_bytes(reason), object_count(reason)));
    }
}

/* ---- The node ---- */

/* The lanes that can do nothing until the tick settles. */
static Lanes waiting_for_settle(const Tick *tick, const Node *node) {
    return achieve_lanes_in(tick, node, PHASE_CLAIMING) |
           achieve_lanes_in(tick, node, PHASE_JOINING_QUEUE) |
           achieve_lanes_in(tick, node, PHASE_QUEUED);
}

/* An agent can pass through several phases in one tick, so each call reads the phases again. */
static Outcome achieve_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Achieve *achieve = node->data;
    FOR_EACH_LANE (lane, entering(tick, node, lanes)) *achieve_stage(tick, node, lane) = 0;
    Lanes acting = 0;
    Lanes busy = resume_children(tick, node, lanes, &acting);
    Lanes met = achieve->condition
                    ? expr_test(tick, achieve->condition, lanes & ~tick->errors.lanes).yes
                    : 0;
    Lanes active = lanes & ~(met | tick->errors.lanes | waiting_for_settle(tick, node));
    uint64_t fingerprints[LANE_COUNT];
    if (active) fingerprint_plain_facts(tick, achieve->problem, active, fingerprints);

    SparedSteps spared = {0};
    if (UNLIKELY(tick->cursor.has_reload_notes)) spared = spare_steps(tick, node, active & acting);
    met |= check_plans(tick, node, active & achieve_lanes_in(tick, node, PHASE_FOLLOWING_PLAN),
                       acting, spared.lanes, fingerprints);
    active &= ~met;
    busy &= achieve_flagged(tick, node, ACHIEVE_HAS_PLAN);
    Lanes failed = look_for_plans(
        tick, node, active & achieve_lanes_in(tick, node, PHASE_NEEDS_PLAN), fingerprints);
    if (UNLIKELY(spared.lanes)) busy |= keep_same_steps(tick, node, spared);
    raise_errors(tick, node, active & achieve_lanes_in(tick, node, PHASE_ERROR));
    met |= follow_plans(tick, node,
                        active & ~busy & achieve_lanes_in(tick, node, PHASE_FOLLOWING_PLAN));
    failed |= achieve_lanes_in(tick, node, PHASE_NO_PLAN) |
              achieve_lanes_in(tick, node, PHASE_RECHECKING);

    Lanes still_running = lanes & ~(met | failed | tick->errors.lanes);
    achieve_drop_plan(tick, node, lanes & ~still_running);
    return (Outcome){met, still_running};
}

static void achieve_interrupt(Tick *tick, const Node *node, Lanes lanes) {
    if (!tick->output.is_silent)
        note_failure(tick, node, lanes & achieve_lanes_in(tick, node, PHASE_FOLLOWING_PLAN));
    achieve_drop_plan(tick, node, lanes);
}

static SearchRequest achieve_search_request(const Node *node) {
    const Achieve *achieve = node->data;
    return (SearchRequest){achieve->problem, achieve->is_fast, achieve->budget};
}

const NodeType achieve_nodes[] = {
    {"achieve(goal: code, const search: string = \"optimal\", const budget?: int)",
     "Success when the goal holds. Otherwise it plans, and runs the steps; failure if there is no "
     "plan. It plans again "
     "when a step fails, or the rest of the plan no longer reaches the goal. A search that found "
     "nothing is not repeated "
     "until something that it read has changed.",
     "achieve(is_armed)", achieve_tick, .waits = true, .link = achieve_link,
     .interrupt = achieve_interrupt, .settle = achieve_settle, .is_sound = achieve_is_sound,
     .plans = true, .has_only_cache = true, .simulated_as = SIMULATED_SEARCH,
     .search_request = achieve_search_request, .describe_plan = achieve_describe,
     .release_removed = achieve_release_removed,
     .reload = {achieve_prepare_reload, achieve_loses_plan, achieve_count_rechecks,
                .apply = achieve_apply_reload}},
    {0}};
