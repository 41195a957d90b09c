/* `achieve`: runs a plan's steps, watches that the rest still works, and asks for another when it
 * doesn't. */
#include "library/achieve/achieve.h"
#include "compiler/planning.h"

#include "compiler/node_builder.h"
#include "eval/effects.h"
#include "library/achieve/logged_results.h"
#include "library/nodes/tables.h"
#include "search/tuning.h"

static size_t next_of(const Tick *tick, const Node *node, unsigned lane) {
    return (size_t)node_cells(tick, node, CELL_NEXT_MOVE)[lane].i;
}

static bool has_all_entities(const PlanMove *move) {
    for (size_t i = 0; i < count_lanes(move->schema->roles); i++) {
        if (!move->bindings[i].entity) return false;
    }
    return true;
}

/* If one of the step's entities has been removed, the others are not to blame. */
static void note_failure(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes) {
        PlanMove move = achieve_move(tick, node, lane, next_of(tick, node, lane));
        const Candidate *next = move.bindings;
        FOR_EACH_LANE (role, has_all_entities(&move) ? move.schema->roles : 0)
            role_note_failure(tick, lane, tick->world->brain->roles.items[role], next++->entity);
    }
}

/* Notes how a child has ended for these lanes, and returns those for which it is running. */
static Lanes tick_child(Tick *tick, const Node *node, const Node *child, Lanes lanes) {
    Outcome outcome = node_tick(tick, child, lanes);
    bool is_travel = child == ((const Achieve *)node->data)->travel_child;
    Lanes failed = failures(tick, lanes, outcome);
    note_failure(tick, node, failed);
    achieve_drop_plan(tick, node, failed);
    FOR_EACH_LANE (lane, outcome.success) {
        node_cells(tick, node, CELL_NEXT_MOVE)[lane].i += !is_travel;
        achieve_set_flag(tick, node, ACHIEVE_IS_AT_WAYPOINT, lane, is_travel);
    }
    *node_flag(tick, node, ACHIEVE_IS_CHECKED) &= ~outcome.success;
    return outcome.running;
}

/* ---- Watching ---- */

/* Once the check has used a think's fuel, the later steps are trusted until they come nearer. The
 * limit is in fuel and not in work, so that the answer needs no entry in the search log. */
static bool rest_works(Facts *facts, const Node *node, StepProgress progress) {
    const Tick *tick = facts->tick;
    PlanState state = {0};
    uint64_t most_fuel = facts->fuel + FUEL_PER_THINK;
    for (size_t i = next_of(tick, node, facts->lane);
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
        if (rest_works(facts, node, progress)) return true;
    }
    return false;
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

/* Returns those whose goal has come true by itself. Drops the plans that no longer reach the goal.
 * `acting` are in the middle of a step. Taking the steps in thought is dear, so it is done only
 * once something that they read has changed. */
static Lanes watch(Tick *tick, const Node *node, Lanes lanes, Lanes acting,
                   const uint64_t *plain_fingerprints) {
    const Problem *problem = ((const Achieve *)node->data)->problem;
    Cell *checked = node_cells(tick, node, CELL_CHECKED_FINGERPRINT);
    Lanes *is_checked = node_flag(tick, node, ACHIEVE_IS_CHECKED), broken = 0, met = 0;
    uint64_t fingerprints[LANE_COUNT];
    FOR_EACH_LANE (lane, lanes) fingerprints[lane] = plain_fingerprints[lane];
    if (lanes && problem->has_roles_or_places) {
        Values bindings[MAX_ROLES];
        Lanes ambiguous = achieve_remaining_bindings(tick, node, lanes, bindings);
        fingerprint_bound_facts(tick, problem, bindings, lanes & ~ambiguous, fingerprints);
        *is_checked &= ~ambiguous;
    }
    FOR_EACH_LANE (lane, lanes) {
        bool is_same = has_lane(*is_checked, lane) && checked[lane].bits == fingerprints[lane];
        if (!is_same && is_met_early(tick, node, lane)) met |= lane_bit(lane);
        else if ((!is_same && !still_works(tick, node, lane, has_lane(acting, lane))) ||
                 achieve_is_evicted(tick, node, lane))
            broken |= lane_bit(lane);
        checked[lane].bits = fingerprints[lane];
    }
    *is_checked |= lanes;
    for (const Node *child = node->first; child && broken; child = child->next)
        node_interrupt(tick, child, broken);
    achieve_drop_plan(tick, node, broken);
    return met;
}

/* Whether the agent's roles or places have changed since its search failed. Looking costs a query
 * per role, so it is not done in every tick. The answer depends on counted work, and is logged. */
static bool have_roles_changed(Tick *tick, const Node *node, unsigned lane) {
    Cell *next_check = &node_cells(tick, node, CELL_NEXT_ROLE_CHECK)[lane];
    bool is_due = next_check->i <= tick->now;
    if (is_due) next_check->i = tick->now + TIME_BETWEEN_ROLE_CHECKS;
    if (search_log_is_replaying(tick))
        return search_log_take(tick, LOG_ROLES_CHANGED, node, lane, &(StreamReader){0});
    const Problem *problem = ((const Achieve *)node->data)->problem;
    if (!is_due || node_cells(tick, node, CELL_FAILED_ROLES_FINGERPRINT)[lane].bits ==
                       fingerprint_roles_and_places(fresh_facts(tick, lane), problem))
        return false;
    search_log_add(tick, LOG_ROLES_CHANGED, node, lane, false);
    return true;
}

/* Those whose last search found nothing, in a world that looks the same. */
static Lanes still_without_plan(Tick *tick, const Node *node, Lanes lanes,
                                const uint64_t *fingerprints) {
    const Problem *problem = ((const Achieve *)node->data)->problem;
    lanes &= *node_flag(tick, node, ACHIEVE_HAS_FAILED);
    FOR_EACH_LANE (lane, lanes) {
        bool is_same = node_cells(tick, node, CELL_FAILED_FINGERPRINT)[lane].bits ==
                       fingerprints[lane] + (uint64_t)node_cells(tick, node, CELL_STAGE)[lane].i;
        if (is_same && problem->has_roles_or_places)
            is_same = !have_roles_changed(tick, node, lane);
        lanes &= ~((Lanes)!is_same << lane);
    }
    return lanes;
}

/* Those of `lanes` whose running here would interrupt another branch. A search on behalf of a node
 * that isn't running cannot read the names that the nodes above it give. */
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

/* Returns the lanes that still have no hope of a plan. */
static Lanes seek_plans(Tick *tick, const Node *node, Lanes lanes, const uint64_t *fingerprints) {
    const Lanes *flags = node_flag(tick, node, 0);
    Lanes hopeless = still_without_plan(tick, node, lanes & ~flags[ACHIEVE_RECHECKS], fingerprints),
          seeking = lanes & ~(hopeless | flags[ACHIEVE_RECHECKS]),
          rechecking = would_interrupt(tick, node,
                                       entering(tick, node, seeking & flags[ACHIEVE_HAS_FAILED]));
    FOR_EACH_LANE (lane, seeking)
        achieve_request_plan(tick, node, lane, has_lane(rechecking, lane));
    return hopeless | (lanes & flags[ACHIEVE_RECHECKS]);
}

/* ---- Taking steps ---- */

/* Only for the roles that no earlier step had, since a step may well make its entity unfit. */
static bool new_entities_fit(Facts *facts, const Node *node, const PlanMove *move) {
    const Tick *tick = facts->tick;
    RoleSet roles = move->schema->roles, used = 0;
    for (size_t i = 0; roles && i < next_of(tick, node, facts->lane); i++)
        used |= achieve_move(tick, node, facts->lane, i).schema->roles;
    FOR_EACH_LANE (number, roles) {
        const PlanRole *role = facts->brain->roles.items[number];
        if ((role->is_each || !has_lane(used, number)) && !role_still_fits(facts, role))
            return false;
    }
    return true;
}

/* Returns the child that takes the agent on its way, if it isn't at the step's place; `*is_lost` if
 * there is no way. A leg starts where the last one was meant to end, so a game that stops a little
 * short isn't sent there again. */
static const Node *travel_to(Facts *facts, const Node *node, const StepSchema *schema,
                             bool *is_lost) {
    const Tick *tick = facts->tick;
    Cell *waypoint = node_value(tick, node, CELL_WAYPOINT, facts->lane), from[VEC_WIDTH];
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
    return ((const Achieve *)node->data)->travel_child;
}

/* Returns whether the step, or the way to it, is running. */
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
        node_cells(tick, node, CELL_NEXT_MOVE)[lane].i++;
        achieve_set_flag(tick, node, ACHIEVE_IS_AT_WAYPOINT, lane, false);
        return false;
    }
    if (!child) child = ((const Achieve *)node->data)->action_children[model->action];
    Cell *arguments =
        TAKE_ARRAY(tick->temporaries, Cell, (model->own_count + LANE_COUNT) * MAX_WIDTH);
    for (size_t i = 0; i < model->own_count; i++) {
        /* Each local's cell for this lane falls on a place of its own. */
        size_t width = model->locals[i]->type->width;
        Cell *cells = &arguments[i * MAX_WIDTH + lane * (MAX_WIDTH - width)];
        bool has_value = facts_evaluate(facts, move->schema->arguments[i], &cells[lane * width]);
        tick->locals[model->locals[i]->index] = (Values){cells, (Lanes)has_value << lane};
    }
    return tick_child(tick, node, child, lane_bit(lane));
}

/* Goes through the steps that end at once. Returns whether the goal is met. */
static bool start_next_steps(Tick *tick, const Node *node, unsigned lane) {
    const Achieve *achieve = node->data;
    Cell *stage = &node_cells(tick, node, CELL_STAGE)[lane];
    while (achieve_has_flag(tick, node, ACHIEVE_HAS_PLAN, lane) &&
           tick_spend(tick, lane, FUEL_PER_MESSAGE, &node->site) &&
           !has_lane(tick->errors.lanes, lane)) {
        PlanMove move = achieve_move(tick, node, lane, next_of(tick, node, lane));
        /* The plan was checked as a whole, but what a tree has done since can only be seen now. */
        Facts *facts =
            achieve_has_flag(tick, node, ACHIEVE_IS_CHECKED, lane) ? NULL : fresh_facts(tick, lane);
        if (facts && !simulate(facts, &facts->arena, &(PlanState){0}, &move, STEP_WAITING))
            return false;
        if (move.schema->model || move.schema->at) {
            if (begin_step(tick, node, lane, &move)) return false;
            continue;
        }
        node_cells(tick, node, CELL_NEXT_MOVE)[lane].i++;
        if (move.depth) continue;
        if (++stage->i == (int64_t)achieve->problem->goal->stages.count) return true;
    }
    return false;
}

static void raise_errors(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes & *node_flag(tick, node, ACHIEVE_HAS_ERROR)) {
        const Object *reason = node_cells(tick, node, CELL_REASON)[lane].object;
        tick_fail(tick, lane_bit(lane), &node->site,
                  scratch_text(tick->temporaries, string_bytes(reason), object_count(reason)));
    }
}

static Outcome achieve_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Achieve *achieve = node->data;
    const Lanes *flags = node_flag(tick, node, 0);
    FOR_EACH_LANE (lane, entering(tick, node, lanes))
        node_cells(tick, node, CELL_STAGE)[lane].i = 0;
    Lanes busy = 0, acting = 0;
    FOR_EACH_CHILD (child, node) {
        Lanes here = lanes & running(tick, child)
                         ? tick_child(tick, node, child, lanes & running(tick, child))
                         : 0;
        busy |= here;
        if (child != achieve->travel_child) acting |= here;
    }
    Lanes met = achieve->condition
                    ? expr_test(tick, achieve->condition, lanes & ~tick->errors.lanes).yes
                    : 0;
    Lanes open = lanes & ~(met | tick->errors.lanes | flags[ACHIEVE_WAITS] | flags[ACHIEVE_ASKS]);
    uint64_t fingerprints[LANE_COUNT];
    if (open) fingerprint_plain_facts(tick, achieve->problem, open, fingerprints);
    met |= watch(tick, node, open & flags[ACHIEVE_HAS_PLAN], acting, fingerprints);
    open &= ~met;
    busy &= flags[ACHIEVE_HAS_PLAN];

    Lanes planless =
        open & ~(flags[ACHIEVE_HAS_PLAN] | flags[ACHIEVE_HAS_ERROR] | flags[ACHIEVE_GAVE_UP]);
    Lanes hopeless = seek_plans(tick, node, planless, fingerprints);
    raise_errors(tick, node, open);
    FOR_EACH_LANE (lane, open & flags[ACHIEVE_HAS_PLAN] & ~(busy | flags[ACHIEVE_ASKS]))
        met |= (Lanes)start_next_steps(tick, node, lane) << lane;

    Lanes going = lanes & ~(met | hopeless | flags[ACHIEVE_GAVE_UP] | tick->errors.lanes);
    achieve_drop_plan(tick, node, lanes & ~going);
    return (Outcome){met, going};
}

static void achieve_interrupt(Tick *tick, const Node *node, Lanes lanes) {
    if (!tick->output.is_silent)
        note_failure(tick, node,
                     lanes & *node_flag(tick, node, ACHIEVE_HAS_PLAN) &
                         ~*node_flag(tick, node, ACHIEVE_ASKS));
    achieve_drop_plan(tick, node, lanes);
}

static thk_value achieve_describe(Tick *tick, const Node *node, unsigned lane) {
    Arena *arena = tick->results;
    const Object *reason = node_cells(tick, node, CELL_REASON)[lane].object;
    bool has_plan = achieve_has_flag(tick, node, ACHIEVE_HAS_PLAN, lane),
         is_running = has_lane(running(tick, node), lane);
    if (!is_running && !achieve_has_flag(tick, node, ACHIEVE_HAS_FAILED, lane) &&
        !achieve_has_flag(tick, node, ACHIEVE_RECHECKS, lane))
        return thk_nil();
    WireMap entry = node_describe(arena, node);
    wire_put(arena, &entry, "status",
             thk_string(has_plan                                                  ? "found"
                        : is_running                                              ? "searching"
                        : achieve_has_flag(tick, node, ACHIEVE_IS_UNPROVED, lane) ? "budget"
                                                                                  : "none"));
    PlanMoves rest = {0};
    double cost = 0;
    for (size_t i = has_plan ? next_of(tick, node, lane) : 0;
         i < achieve_move_count(tick, node, lane); i++) {
        PlanMove move = achieve_move(tick, node, lane, i);
        PUSH_IN(arena, rest, move);
        cost += move.depth ? 0 : move.cost;
    }
    if (has_plan)
        wire_put(arena, &entry, "steps",
                 moves_describe(arena, tick->world->brain, rest.items, rest.count));
    if (has_plan) wire_put(arena, &entry, "cost", thk_float(cost));
    const Cell *claims = &node_cells(tick, node, CELL_CLAIMS)[lane];
    if (has_plan && object_count(claims->object))
        wire_put(arena, &entry, "claims",
                 value_to_wire(tick->entities, arena, &entity_list_type, claims));
    if (!is_running)
        wire_put(arena, &entry, "reason",
                 thk_string(scratch_text(arena, string_bytes(reason), object_count(reason))));
    return wire_map(entry);
}

/* ---- Compiling ---- */

enum { ACHIEVE_GOAL, ACHIEVE_SEARCH, ACHIEVE_BUDGET };

static void add_memory(NodeBuilder *builder) {
    Arena *arena = builder->compiler->arena;
    const Type *vecs = type_list_of(arena, &vec_type);
    for (size_t flag = 0; flag < ACHIEVE_FLAG_COUNT; flag++)
        builder_add_flag(
            builder,
            (Slot){"planning", flag >= ACHIEVE_HAS_FAILED ? LIFE_KEPT : LIFE_RUNNING, NULL});
    const Type *types[] = {[CELL_REASON] = &string_type,
                           [CELL_MOVES] = vecs,
                           [CELL_BINDINGS] = &entity_list_type,
                           [CELL_CLAIMS] = &entity_list_type,
                           [CELL_CLAIM_RECORDS] = type_list_of(arena, &int_type),
                           [CELL_WAYPOINT] = &vec_type};
    for (size_t cell = 0; cell < COUNT_OF(types); cell++) {
        bool is_kept = cell >= CELL_QUEUE_SERIAL && cell <= CELL_REASON;
        builder_add_cell(builder, (Slot){NULL, is_kept ? LIFE_KEPT : LIFE_RUNNING,
                                         types[cell] ? types[cell] : &int_type});
    }
}

static bool add_children(NodeBuilder *builder, Achieve *achieve, const StepSchemas *steps) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    Siblings action_children = {0};
    achieve->action_children =
        NEW_ARRAY(compiler->arena, const Node *, compiler->brain->actions.count);
    bool travels = false;
    for (size_t i = 0; i < steps->count && !action_children.broken; i++) {
        const Model *model = steps->items[i]->model;
        travels |= model->at != NULL;
        if (achieve->action_children[model->action]) continue;
        Node *child =
            check_step(compiler, model->symbol, model->locals, model->local_count, node->site);
        siblings_append(&action_children, child);
        achieve->action_children[model->action] = child;
    }
    if (travels && !action_children.broken) {
        const Expr *waypoint =
            expr_variable(compiler, node->cells.items[CELL_WAYPOINT], NULL, node->site);
        Node *travel_child =
            check_step(compiler, compiler->brain->travel->symbol, &waypoint, 1, node->site);
        siblings_append(&action_children, travel_child);
        achieve->travel_child = travel_child;
    }
    node_adopt(node, action_children);
    return !action_children.broken;
}

static void add_checkpoints(Arena *arena, StepSchemas *schemas, const Goal *goal) {
    for (size_t i = 0; goal && i < goal->stages.count; i++)
        PUSH_IN(arena, *schemas, goal->stages.items[i]);
}

/* A stored plan means the same under another brain only if this list does, so its digest is the
 * node's subject. */
static void list_schemas(NodeBuilder *builder, Achieve *achieve, const StepSchemas *steps) {
    Compiler *compiler = builder->compiler;
    StepSchemas *schemas = &achieve->schemas;
    add_checkpoints(compiler->arena, schemas, achieve->problem->goal);
    for (size_t i = 0; i < steps->count; i++) {
        PUSH_IN(compiler->arena, *schemas, steps->items[i]);
        add_checkpoints(compiler->arena, schemas, steps->items[i]->subgoal);
        if (steps->items[i]->arrival) PUSH_IN(compiler->arena, *schemas, steps->items[i]->arrival);
    }
    qsort(schemas->items, schemas->count, sizeof *schemas->items, schemas_by_id);
    size_t size = schemas->count * sizeof *schemas->items;
    achieve->by_name = memcpy(scratch_take(compiler->arena, size), schemas->items, size);
    qsort(achieve->by_name, schemas->count, sizeof *achieve->by_name, schemas_by_name);
    uint64_t digest = 0;
    for (size_t i = 0; i < schemas->count; i++) {
        digest = hash_text(digest, schemas->items[i]->model
                                       ? step_text(compiler->scratch, schemas->items[i])
                                       : NULL);
        FOR_EACH_LANE (role, schemas->items[i]->roles)
            digest = hash_text(digest, compiler->brain->roles.items[role]->name);
    }
    builder->node->subject = scratch_format(compiler->arena, "%llx", (unsigned long long)digest);
}

static bool read_options(NodeBuilder *builder, Achieve *achieve) {
    const Expr *search = builder->node->arguments[ACHIEVE_SEARCH],
               *budget = builder->node->arguments[ACHIEVE_BUDGET];
    thk_value name =
        thk_text(string_bytes(search->constant->object), object_count(search->constant->object));
    achieve->is_fast = thk_is_text(name, "fast");
    achieve->budget = budget ? budget->constant->bits : ACHIEVE_WORK;
    if (!achieve->is_fast && !thk_is_text(name, "optimal"))
        return builder_error(builder, search->site, "'search' is \"optimal\" or \"fast\"");
    return !budget || budget->constant->i > 0 ||
           builder_error(builder, budget->site, "a budget is above 0");
}

static bool achieve_link(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    Achieve *achieve = NEW(compiler->arena, Achieve);
    builder->node->data = achieve;
    add_memory(builder);
    Stages stages = {0};
    if (!check_goal(compiler, builder->scope, builder->terms[ACHIEVE_GOAL], &stages) ||
        !read_options(builder, achieve))
        return false;
    /* A mistake elsewhere may have left an action out, and a tree's parameters are known only where
     * it is used. */
    for (size_t i = 0; i < stages.count; i++) {
        if (compiler->report->errors || expr_has_unknown(stages.items[i])) return false;
        builder->node->cost += stages.items[i]->cost;
    }
    const Goal *goal = domain_add_goal(compiler, &stages, NULL);
    Problem *problem = problem_make(compiler, goal);
    if (!problem) return false;
    StepSchemas steps = problem_complete(compiler, problem);
    if (problem->is_closed)
        problem->grounding = ground_once(compiler->brain, compiler->domain, compiler->arena,
                                         &compiler->planned_terms, problem, achieve->budget);
    achieve->problem = problem;
    achieve->condition = goal_is_plain(goal) ? stages.items[0] : NULL;
    builder->node->cost += (uint32_t)problem->decisive.count;
    list_schemas(builder, achieve, &steps);
    return add_children(builder, achieve, &steps);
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
     .plans = true, .describe_plan = achieve_describe, .release_removed = achieve_release_removed},
    {0}};
