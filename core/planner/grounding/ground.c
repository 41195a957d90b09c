/* Binds each step's roles in every way, and makes an action of the task for each. */
#include "planner/grounding/grounder.h"

/* ---- Limits ---- */

size_t ground_bytes(const Grounder *grounder) {
    /* A vector that has grown has left its smaller copies behind in the arena. */
    size_t copies = grounder->actions.count > grounder->problem->steps.count ? 2 : 1;
    return grounder->bytes +
           copies * grounder->actions.capacity * (sizeof(GroundAction) + sizeof(PlanMove));
}

/* Passing the memory limit, or the facts' own, is handled like passing the work limit. */
static void check_limits(Grounder *grounder) {
    const Facts *facts = grounder->facts;
    if (facts_are_exhausted(facts) ||
        ground_bytes(grounder) + facts_bytes(facts) > grounder->most_bytes)
        grounder->most_work = 0;
}

static bool should_pause(const Grounder *grounder) {
    return grounder->facts->work >= grounder->pause_at && !is_over_limit(grounder);
}

static void charge_scan(Grounder *grounder, size_t items) {
    if (items > LONGEST_FREE_SCAN) grounder->facts->work += items;
}

/* ---- Binding roles ---- */

typedef void (*Visit)(Grounder *grounder, const StepSchema *schema);

/* Calls `visit` for each way to bind `roles`. The first of `roles` is the schema's role number
 * `nth`. Returns false if it has paused; the next call then continues at the grounder's cursor. */
static bool bind_roles(Grounder *grounder, const StepSchema *schema, RoleSet roles, size_t nth,
                       Visit visit) {
    Facts *facts = grounder->facts;
    if (!roles) {
        visit(grounder, schema);
        check_limits(grounder);
        return true;
    }
    const PlanRole *role = facts->brain->roles.items[first_lane(roles)];
    const CandidateChoice *choice = grounder->choice;
    Candidate candidates[MAX_CANDIDATES];
    size_t count = 1;
    const Candidate *fixed = fixed_candidate(choice, role->number);
    if (fixed) candidates[0] = *fixed;
    else
        count = choose_candidates(facts, grounder->problem, role, choice, candidates,
                                  &grounder->result->left_out);
    if (!count) check_limits(grounder);
    GroundCursor *cursor = &grounder->cursor;
    size_t first = nth < cursor->depth ? cursor->path[nth] : 0;
    if (cursor->depth == nth + 1) cursor->depth = 0;
    for (size_t i = first; i < count && !is_over_limit(grounder); i++) {
        cursor->path[nth] = i;
        /* While returning to the cursor after a pause, do not charge this candidate's work
         * again. */
        bool is_returning = cursor->depth > 0;
        if (!is_returning && should_pause(grounder)) {
            cursor->depth = nth + 1;
            return false;
        }
        if (!is_returning) facts->work += WORK_PER_PART;
        facts_bind(facts, role->number, candidates[i].entity);
        grounder->move.bindings[nth] = candidates[i];
        if (!bind_roles(grounder, schema, roles & (roles - 1), nth + 1, visit)) return false;
    }
    return true;
}

#define ADD_IF_NEW(grounder, vector, value)                                                        \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        while (at < (vector).count && (vector).items[at] != (value)) at++;                         \
        charge_scan(grounder, at);                                                                 \
        if (at == (vector).count) PUSH_IN((grounder)->arena, vector, value);                       \
    } while (0)

/* `schema` only carries the role's number, as its id. */
static void note_role_entity(Grounder *grounder, const StepSchema *schema) {
    ADD_IF_NEW(grounder, grounder->role_entities[schema->id], grounder->facts->bound[schema->id]);
}

/* NULL if no step brings the entity whose location is `place`. */
static Cargo *find_cargo(Grounder *grounder, const Fact *place) {
    charge_scan(grounder, grounder->cargo.count);
    for (size_t i = 0; i < grounder->cargo.count; i++) {
        if (grounder->cargo.items[i].place == place) return &grounder->cargo.items[i];
    }
    return NULL;
}

static void note_cargo(Grounder *grounder, const StepSchema *schema) {
    const Fact *place = facts_get(grounder->facts, schema->at),
               *cargo = facts_get(grounder->facts, schema->brings);
    if (!place->has_value) return;
    int64_t location = state_get(grounder->state, place).i;
    ADD_IF_NEW(grounder, grounder->delivery_locations, location);
    if (!find_cargo(grounder, cargo)) PUSH_IN(grounder->arena, grounder->cargo, (Cargo){cargo});
    grounder->move.schema = schema;
    Cargo *known = find_cargo(grounder, cargo);
    PUSH_IN(grounder->arena, known->deliveries, (Delivery){location, grounder->move});
    grounder->bytes += 3 * sizeof(Delivery);
    grounder->facts->work += 8 * WORK_PER_PART;
}

/* ---- Actions ---- */

static ActionDraft *new_draft(Grounder *grounder, int64_t location) {
    ActionDraft *draft = &grounder->draft;
    grounder->draft_number++;
    draft->tests.count = draft->effects.count = 0;
    draft->is_possible = true;
    draft->is_barred = false;
    draft->location = location;
    return draft;
}

/* Copies a part of the draft into the task. */
static void *copy_to_task(Grounder *grounder, const void *items, size_t size) {
    grounder->bytes += size;
    return size ? memcpy(scratch_take(grounder->arena, size), items, size) : NULL;
}

static GroundConjunction copy_tests_to_task(Grounder *grounder, const ActionDraft *draft) {
    return (GroundConjunction){
        copy_to_task(grounder, draft->tests.items, draft->tests.count * sizeof(GroundTest)),
        (uint32_t)draft->tests.count};
}

static Cell value_of(Grounder *grounder, ActionDraft *draft, Operand operand) {
    return operand.input ? fact_for(grounder, draft, operand.input)->value : operand.constant;
}

static void add_needs(Grounder *grounder, ActionDraft *draft, const Conjunction *tests) {
    for (size_t i = 0; i < tests->count; i++) {
        const Test *test = &tests->items[i];
        if (test->ref)
            add_test(grounder, draft, fact_for(grounder, draft, test->ref), test->relation,
                     value_of(grounder, draft, test->value));
        else
            PUSH_IN(grounder->arena, draft->tests,
                    (GroundTest){.evaluated =
                                     evaluated_term_of(grounder, draft, test->value.residual)});
    }
}

/* `location` is where the step begins. If other steps can move the step's place, `cargo_location`
 * is the fact that must equal `location`. Otherwise it is NULL. */
static void add_action(Grounder *grounder, const StepSchema *schema, const Conjunction *needs,
                       int64_t location, const Fact *cargo_location) {
    Facts *facts = grounder->facts;
    ActionDraft *draft = new_draft(grounder, location);
    grounder->move.schema = schema;
    add_needs(grounder, draft, needs);
    for (size_t i = 0; i < schema->effects.count; i++) {
        const Effect *effect = &schema->effects.items[i];
        const EvaluatedTerm *evaluated =
            effect->value.residual ? evaluated_term_of(grounder, draft, effect->value.residual)
                                   : NULL;
        add_effect(
            grounder, draft, fact_for(grounder, draft, effect->ref),
            (GroundEffect){0, effect->adds, value_of(grounder, draft, effect->value), evaluated});
    }
    if (grounder->has_auxiliary_facts) add_auxiliary_facts(grounder, draft, schema);

    GroundAction action = {.cost = value_of(grounder, draft, schema->cost).f};
    if (action.cost < 0)
        action = (GroundAction){.evaluated_cost = new_evaluated_term(
                                    grounder, (Computation){.constant = action.cost}, 0)};
    if (step_expands(schema)) action.cost += apply_subplan_result(grounder, draft);
    if (cargo_location) add_test(grounder, draft, cargo_location, RELATION_EQUAL, (Cell){location});
    if (schema->at) {
        Cell end = schema->brings
                       ? state_get(grounder->state, fact_for(grounder, draft, schema->at))
                       : (Cell){location};
        if (!draft->is_possible) return;
        add_effect(grounder, draft, facts_get(facts, facts->brain->domain->agent_location),
                   (GroundEffect){.value = end});
        if (schema->brings)
            add_effect(grounder, draft, facts_get(facts, schema->brings),
                       (GroundEffect){.value = end});
        double travel = draft->is_barred ? 0
                                         : travel_cost(facts, (size_t)location, (size_t)end.i,
                                                       grounder->most_work);
        if (isinf(travel)) note_unreachable(grounder, schema, schema->at);
        action.cost += travel;
    }
    if (schema->cost.residual) {
        EvaluatedTerm *evaluated = evaluated_term_of(grounder, draft, schema->cost.residual);
        ((Computation *)evaluated->code)->cost_of_step = schema;
        ((Computation *)evaluated->code)->travel = action.cost;
        action.evaluated_cost = evaluated;
    }
    if (!draft->is_possible || isinf(action.cost)) return;
    if (action.cost < 0) grounder->result->negative = schema;
    action.needs = copy_tests_to_task(grounder, draft);
    action.effects =
        copy_to_task(grounder, draft->effects.items, draft->effects.count * sizeof(GroundEffect));
    action.effect_count = (uint32_t)draft->effects.count;
    if (schema->at && !draft->is_barred)
        PUSH_IN(grounder->arena, grounder->travel_actions,
                (TravelAction){(uint32_t)grounder->actions.count, (size_t)location});
    PUSH_IN(grounder->arena, grounder->moves, grounder->move);
    PUSH_IN(grounder->arena, grounder->actions, action);
    facts->work += WORK_PER_PART * 4;
}

/* Whether `move` agrees with the current bindings of `schema`, so that one plan can hold both. */
static bool has_same_bindings(const Facts *facts, const PlanMove *move, const StepSchema *schema) {
    const Candidate *next = move->bindings;
    FOR_EACH_LANE (role, move->schema->roles) {
        if (next++->entity != facts->bound[role] && has_lane(schema->roles, role) &&
            !facts->brain->roles.items[role]->is_each)
            return false;
    }
    return true;
}

static void add_actions(Grounder *grounder, const StepSchema *schema) {
    ActionDraft draft = {.is_possible = true};
    const Fact *start = schema->at ? fact_for(grounder, &draft, start_of(schema)) : NULL;
    const Cargo *cargo = find_cargo(grounder, start);
    int64_t own_location = start ? state_get(grounder->state, start).i : -1;
    VECTOR(int64_t) locations = {&own_location, 1, 1};
    for (size_t i = 0; cargo && i < cargo->deliveries.count; i++) {
        const Delivery *delivery = &cargo->deliveries.items[i];
        if (has_same_bindings(grounder->facts, &delivery->move, schema))
            ADD_IF_NEW(grounder, locations, delivery->location);
        grounder->facts->work += 2;
    }
    if (cargo) grounder->bytes += 2 * locations.capacity * sizeof own_location;
    for (size_t a = 0; a < schema->needs.count && draft.is_possible; a++) {
        for (size_t i = 0; i < locations.count && grounder->most_work; i++) {
            add_action(grounder, schema, &schema->needs.items[a], locations.items[i],
                       cargo ? start : NULL);
            if (cargo) check_limits(grounder);
        }
    }
}

/* ---- Phases. Each of these functions does one item, and returns false if it has paused. ---- */

static bool list_role_entities(Grounder *grounder, size_t role) {
    if (!has_lane(grounder->problem->roles, role)) return true;
    RoleSet roles = lane_bit(role) | grounder->facts->brain->roles.items[role]->parents;
    if (!bind_roles(grounder, &(StepSchema){.id = (uint32_t)role}, roles, 0, note_role_entity))
        return false;
    if (!grounder->role_entities[role].count) grounder->result->unfilled |= lane_bit(role);
    return true;
}

static bool list_cargo(Grounder *grounder, size_t step) {
    const StepSchema *schema = grounder->problem->steps.items[step];
    return !schema->brings || bind_roles(grounder, schema, schema->roles, 0, note_cargo);
}

static bool ground_step(Grounder *grounder, size_t step) {
    const StepSchema *schema = grounder->problem->steps.items[step];
    const bool *is_excluded = grounder->choice->is_excluded;
    if (is_over_limit(grounder) || (is_excluded && is_excluded[step])) return true;
    return bind_roles(grounder, schema, schema->roles, 0, add_actions);
}

static bool ground_stage(Grounder *grounder, const Goal *goal, size_t stage) {
    if (stage < first_stage(grounder, goal) || stage >= goal->stages.count || !grounder->most_work)
        return true;
    const StepSchema *checkpoint = goal->stages.items[stage];
    return bind_roles(grounder, checkpoint, checkpoint->roles, 0, add_actions);
}

/* Each ordered goal has MAX_STAGES items. */
static bool ground_order_stage(Grounder *grounder, size_t item) {
    return ground_stage(grounder, grounder->problem->orders.items[item / MAX_STAGES],
                        item % MAX_STAGES);
}

static bool ground_goal_stage(Grounder *grounder, size_t stage) {
    return ground_stage(grounder, grounder->problem->goal, stage);
}

static bool ground_goal(Grounder *grounder, size_t alternative) {
    const Goal *goal = grounder->problem->goal;
    ActionDraft *draft = new_draft(grounder, -1);
    if (goal_is_plain(goal))
        add_needs(grounder, draft, &goal->stages.items[0]->needs.items[alternative]);
    else need_last_stage(grounder, draft, goal);
    if (draft->is_possible)
        PUSH_IN(grounder->arena, grounder->goals, copy_tests_to_task(grounder, draft));
    return true;
}

static bool ground_travel_action(Grounder *grounder, size_t travel_action) {
    if (!travel_action) find_stops(grounder);
    if (is_over_limit(grounder)) return true;
    bool is_new_place = !grounder->tables[grounder->travel_actions.items[travel_action].start];
    add_travel(grounder, grounder->travel_actions.items[travel_action]);
    if (is_new_place) check_limits(grounder);
    return true;
}

static bool ground_count(Grounder *grounder, size_t count) {
    if (!is_over_limit(grounder)) finish_count_read(grounder, grounder->count_reads.items[count]);
    check_limits(grounder);
    return true;
}

static bool ground_dead_end_test(Grounder *grounder, size_t test) {
    if (!is_over_limit(grounder))
        finish_dead_end_test(grounder, grounder->dead_end_tests.items[test]);
    check_limits(grounder);
    return true;
}

/* Does the items of the phase that are left. Returns false if it has paused. */
ALWAYS_INLINE bool run_phase(Grounder *grounder, GroundPhase phase, size_t count,
                             bool (*run_item)(Grounder *grounder, size_t item)) {
    GroundCursor *cursor = &grounder->cursor;
    if (cursor->phase > phase) return true;
    for (; cursor->item < count; cursor->item++) {
        if (should_pause(grounder) || !run_item(grounder, cursor->item)) return false;
    }
    cursor->phase = phase + 1;
    cursor->item = 0;
    return true;
}

/* ---- Stages ---- */

bool ground_role_candidates(Grounder *grounder) {
    size_t role_count = grounder->problem->roles ? grounder->facts->brain->roles.count : 0;
    return run_phase(grounder, GROUNDING_ROLES, role_count, list_role_entities);
}

bool ground_actions(Grounder *grounder) {
    const Problem *problem = grounder->problem;
    const StepSchemas *stages = &problem->goal->stages;
    bool is_plain = goal_is_plain(problem->goal);
    return run_phase(grounder, GROUNDING_CARGO,
                     problem->has_roles_or_places ? problem->steps.count : 0, list_cargo) &&
           run_phase(grounder, GROUNDING_STEPS, problem->steps.count, ground_step) &&
           run_phase(grounder, GROUNDING_ORDERS, problem->orders.count * MAX_STAGES,
                     ground_order_stage) &&
           run_phase(grounder, GROUNDING_GOAL_STAGES, is_plain ? 0 : stages->count,
                     ground_goal_stage) &&
           run_phase(grounder, GROUNDING_GOAL, is_plain ? stages->items[0]->needs.count : 1,
                     ground_goal);
}

bool ground_travel_costs(Grounder *grounder) {
    return run_phase(grounder, GROUNDING_TRAVEL, grounder->travel_actions.count,
                     ground_travel_action);
}

bool ground_late_reads(Grounder *grounder) {
    return run_phase(grounder, GROUNDING_COUNTS, grounder->count_reads.count, ground_count) &&
           run_phase(grounder, GROUNDING_DEAD_ENDS, grounder->dead_end_tests.count,
                     ground_dead_end_test);
}

static void finish_task(Grounder *grounder) {
    Grounding *result = grounder->result;
    size_t count = grounder->sources.count;
    GroundVariable *variables = TAKE_ARRAY(grounder->arena, GroundVariable, count);
    result->start = TAKE_ARRAY(grounder->arena, Cell, count);
    for (size_t i = 0; i < count; i++) {
        const Fact *fact = grounder->sources.items[i];
        bool is_place = fact->ref && fact->ref->kind == REF_LOCATION;
        variables[i] = is_place ? (GroundVariable){false,
                                                   true,
                                                   true,
                                                   {0},
                                                   {(int64_t)grounder->facts->locations.count - 1}}
                                : fact->range;
        result->start[i] = fact->has_value ? state_get(grounder->state, fact) : variables[i].min;
    }
    result->facts = grounder->sources.items;
    result->moves = grounder->moves.items;
    result->task = (GroundTask){
        variables,       grounder->actions.items,           grounder->goals.items,
        (uint32_t)count, (uint32_t)grounder->actions.count, (uint32_t)grounder->goals.count};
}

Grounder *ground_begin(Arena *arena, Facts *facts, const Problem *problem, const PlanState *state,
                       const CandidateChoice *choice, GroundLimits limits) {
    Grounder *grounder = TAKE_ARRAY(arena, Grounder, 1);
    *grounder = (Grounder){arena,
                           facts,
                           problem,
                           state,
                           choice,
                           limits.most_work,
                           limits.most_bytes,
                           NEW(arena, Grounding)};
    grounder->has_auxiliary_facts =
        problem->roles || problem->orders.count || !goal_is_plain(problem->goal);
    RESERVE_IN(arena, grounder->actions, problem->steps.count);
    RESERVE_IN(arena, grounder->moves, problem->steps.count);
    if (problem->roles)
        grounder->role_entities =
            scratch_zeroed(arena, facts->brain->roles.count * sizeof *grounder->role_entities);
    return grounder;
}

void ground_pause_at(Grounder *grounder, uint64_t work) { grounder->pause_at = work; }

GroundStatus ground_suspend(Grounder *grounder) {
    /* The caller's state and choice may be on its stack. */
    if (!grounder->has_paused) {
        grounder->state =
            memcpy(NEW(grounder->arena, PlanState), grounder->state, sizeof(PlanState));
        grounder->choice = memcpy(NEW(grounder->arena, CandidateChoice), grounder->choice,
                                  sizeof(CandidateChoice));
    }
    grounder->has_paused = true;
    return GROUND_PAUSED;
}

GroundStatus ground_finish(Grounder *grounder) {
    check_limits(grounder);
    if (is_over_limit(grounder) || !grounder->most_work) return GROUND_OVER_LIMIT;
    finish_task(grounder);
    return GROUND_DONE;
}

Grounding *ground_result(const Grounder *grounder) { return grounder->result; }

const Grounding *ground_once(const thk_brain *brain, Domain *domain, Arena *arena,
                             size_t *planned_terms, const Problem *problem, uint64_t most_work) {
    if (domain->preparation_work >= MOST_PREPARATION) return NULL;
    uint64_t left = MOST_PREPARATION - domain->preparation_work;
    /* The facts borrow the brain's arena, because the grounding must last as long as the brain. */
    Facts facts = {
        .arena = *arena, .brain = brain, .work_limit = UINT64_MAX, .memory_limit = SIZE_MAX};
    const PlanState start = {0};
    const CandidateChoice choice = {0};
    Grounder *grounder = ground_begin(&facts.arena, &facts, problem, &start, &choice,
                                      (GroundLimits){UINT64_MAX, SIZE_MAX});
    /* A closed problem has no roles and no travel, and nothing pauses here. */
    ground_pause_at(grounder, UINT64_MAX);
    ground_actions(grounder);
    ground_late_reads(grounder);
    ground_finish(grounder);
    Grounding *grounding = grounder->result;
    grounding->space =
        search_prepare(&facts.arena, &grounding->task, most_work < left ? most_work : left);
    SearchSpaceCost cost = search_space_cost(grounding->space);
    domain->preparation_work += cost.work;
    idmap_free(&facts.known, &facts.heap);
    *planned_terms += facts.work / WORK_PER_PART;
    /* A task that exceeds its own budget is kept: every search in it correctly ends as
     * SEARCH_BUDGET. */
    bool is_usable = cost.is_complete || most_work <= left;
    if (!is_usable) scratch_rewind(&facts.arena, *arena);
    *arena = facts.arena;
    return is_usable ? grounding : NULL;
}
