/* Binds each step's roles in every way, and makes an action of the task for each. */
#include "plan/grounder.h"
#include "plan/tuning.h"

/* ---- Binding roles ---- */

typedef void (*Visit)(Grounder *grounder, const Schema *schema);

static void bind_roles(Grounder *grounder, const Schema *schema, RoleSet roles, size_t nth,
                       Visit visit) {
    Facts *facts = grounder->facts;
    if (!roles) {
        visit(grounder, schema);
        return;
    }
    const PlanRole *role = facts->brain->roles.items[first_lane(roles)];
    const Choice *choice = grounder->choice;
    Candidate candidates[MAX_CANDIDATES];
    size_t count = 1;
    const Candidate *fixed = fixed_candidate(choice, role->number);
    if (fixed) candidates[0] = *fixed;
    else
        count = choose_candidates(facts, grounder->problem, role, choice, candidates,
                                  &grounder->result->left_out);
    for (size_t i = 0; i < count && facts->work <= grounder->most_work; i++) {
        Candidate candidate = candidates[i];
        facts->work += WORK_PER_PART;
        facts_bind(facts, role->number, candidate.entity);
        grounder->move.cast[nth] = candidate;
        bind_roles(grounder, schema, roles & (roles - 1), nth + 1, visit);
    }
}

#define ADD_IF_NEW(arena, vector, value)                                                           \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        while (at < (vector).count && (vector).items[at] != (value)) at++;                         \
        if (at == (vector).count) PUSH_IN(arena, vector, value);                                   \
    } while (0)

/* `schema` only carries the role's number, as its id. */
static void note_cast(Grounder *grounder, const Schema *schema) {
    ADD_IF_NEW(grounder->arena, grounder->casts[schema->id], grounder->facts->bound[schema->id]);
}

/* NULL if no step brings it. */
static Cargo *find_cargo(const Grounder *grounder, const Fact *place) {
    for (size_t i = 0; i < grounder->cargo.count; i++) {
        if (grounder->cargo.items[i].place == place) return &grounder->cargo.items[i];
    }
    return NULL;
}

static void note_cargo(Grounder *grounder, const Schema *schema) {
    const Fact *place = facts_get(grounder->facts, schema->at),
               *cargo = facts_get(grounder->facts, schema->brings);
    if (!place->has_value) return;
    int64_t spot = state_get(grounder->state, place).i;
    ADD_IF_NEW(grounder->arena, grounder->drop_spots, spot);
    if (!find_cargo(grounder, cargo)) PUSH_IN(grounder->arena, grounder->cargo, (Cargo){cargo});
    grounder->move.schema = schema;
    Cargo *known = find_cargo(grounder, cargo);
    PUSH_IN(grounder->arena, known->drops, (Drop){spot, grounder->move});
    grounder->facts->work += 8 * WORK_PER_PART;
}

static void survey_things(Grounder *grounder) {
    const thk_brain *brain = grounder->facts->brain;
    grounder->casts = scratch_zeroed(grounder->arena, brain->roles.count * sizeof *grounder->casts);
    FOR_EACH_LANE (role, grounder->problem->roles) {
        RoleSet roles = lane_bit(role) | brain->roles.items[role]->parents;
        bind_roles(grounder, &(Schema){.id = (uint32_t)role}, roles, 0, note_cast);
        if (!grounder->casts[role].count) grounder->result->unfilled |= lane_bit(role);
    }
    for (size_t i = 0; i < grounder->problem->steps.count; i++) {
        const Schema *schema = grounder->problem->steps.items[i];
        if (schema->brings) bind_roles(grounder, schema, schema->roles, 0, note_cargo);
    }
}

/* ---- Actions ---- */

static Cell value_of(Grounder *grounder, Draft *draft, Operand operand) {
    return operand.input ? fact_for(grounder, draft, operand.input)->value : operand.constant;
}

static void add_needs(Grounder *grounder, Draft *draft, const Conjunction *tests) {
    RESERVE_IN(grounder->arena, draft->tests, tests->count);
    for (size_t i = 0; i < tests->count; i++) {
        const Test *test = &tests->items[i];
        if (test->ref)
            add_test(grounder, draft, fact_for(grounder, draft, test->ref), test->relation,
                     value_of(grounder, draft, test->value));
        else
            PUSH_IN(grounder->arena, draft->tests,
                    (GroundTest){.opaque = opaque_of(grounder, draft, test->value.residual)});
    }
}

/* `spot` is where the step begins, and `holder` what must be there if that can be brought
 * elsewhere. */
static void add_action(Grounder *grounder, const Schema *schema, const Conjunction *needs,
                       int64_t spot, const Fact *holder) {
    Facts *facts = grounder->facts;
    Draft draft = {.is_possible = true, .spot = spot};
    grounder->move.schema = schema;
    add_needs(grounder, &draft, needs);
    RESERVE_IN(grounder->arena, draft.effects, schema->effects.count);
    for (size_t i = 0; i < schema->effects.count; i++) {
        const Effect *effect = &schema->effects.items[i];
        const GroundOpaque *opaque =
            effect->value.residual ? opaque_of(grounder, &draft, effect->value.residual) : NULL;
        add_effect(
            grounder, &draft, fact_for(grounder, &draft, effect->ref),
            (GroundEffect){0, effect->adds, value_of(grounder, &draft, effect->value), opaque});
    }
    if (grounder->has_marks) add_marks(grounder, &draft, schema);

    GroundAction action = {.cost = value_of(grounder, &draft, schema->cost).f};
    if (action.cost < 0)
        action = (GroundAction){
            .opaque_cost = new_opaque(grounder, (Computation){.constant = action.cost}, 0)};
    if (schema->subgoal) action.cost += apply_lesson(grounder, &draft);
    if (holder) add_test(grounder, &draft, holder, RELATION_EQUAL, (Cell){spot});
    if (schema->at) {
        Cell end = schema->brings
                       ? state_get(grounder->state, fact_for(grounder, &draft, schema->at))
                       : (Cell){spot};
        if (!draft.is_possible) return;
        add_effect(grounder, &draft, facts_get(facts, facts->brain->domain->whereabouts),
                   (GroundEffect){.value = end});
        if (schema->brings)
            add_effect(grounder, &draft, facts_get(facts, schema->brings),
                       (GroundEffect){.value = end});
        double travel = draft.is_barred
                            ? 0
                            : travel_cost(facts, (size_t)spot, (size_t)end.i, grounder->most_work);
        if (isinf(travel)) note_cut_off(grounder, schema, schema->at);
        action.cost += travel;
    }
    if (schema->cost.residual) {
        GroundOpaque *opaque = opaque_of(grounder, &draft, schema->cost.residual);
        ((Computation *)opaque->code)->priced = schema;
        ((Computation *)opaque->code)->travel = action.cost;
        action.opaque_cost = opaque;
    }
    if (!draft.is_possible || isinf(action.cost)) return;
    if (action.cost < 0) grounder->result->negative = schema;
    action.needs = (GroundConjunction){draft.tests.items, (uint32_t)draft.tests.count};
    action.effects = draft.effects.items;
    action.effect_count = (uint32_t)draft.effects.count;
    if (schema->at && !draft.is_barred)
        PUSH_IN(grounder->arena, grounder->journeys,
                (Journey){(uint32_t)grounder->actions.count, (size_t)spot});
    PUSH_IN(grounder->arena, grounder->moves, grounder->move);
    PUSH_IN(grounder->arena, grounder->actions, action);
    facts->work += WORK_PER_PART * 4;
}

/* Whether one plan can hold both that move and the step as it is bound. */
static bool shares_cast(const Facts *facts, const Move *move, const Schema *schema) {
    const Candidate *next = move->cast;
    FOR_EACH_LANE (role, move->schema->roles) {
        if (next++->entity != facts->bound[role] && has_lane(schema->roles, role) &&
            !facts->brain->roles.items[role]->is_each)
            return false;
    }
    return true;
}

static void add_actions(Grounder *grounder, const Schema *schema) {
    Draft draft = {.is_possible = true};
    const Fact *start = schema->at ? fact_for(grounder, &draft, start_of(schema)) : NULL;
    const Cargo *cargo = find_cargo(grounder, start);
    VECTOR(int64_t) spots = {0};
    PUSH_IN(grounder->arena, spots, start ? state_get(grounder->state, start).i : -1);
    for (size_t i = 0; cargo && i < cargo->drops.count; i++) {
        const Drop *drop = &cargo->drops.items[i];
        if (shares_cast(grounder->facts, &drop->move, schema))
            ADD_IF_NEW(grounder->arena, spots, drop->spot);
        grounder->facts->work += 2;
    }
    for (size_t a = 0; a < schema->needs.count && draft.is_possible; a++) {
        for (size_t i = 0; i < spots.count; i++)
            add_action(grounder, schema, &schema->needs.items[a], spots.items[i],
                       cargo ? start : NULL);
    }
}

static void add_checkpoints(Grounder *grounder, const Goal *goal) {
    for (size_t i = first_stage(grounder, goal); i < goal->stages.count; i++)
        bind_roles(grounder, goal->stages.items[i], goal->stages.items[i]->roles, 0, add_actions);
}

static void add_goal(Grounder *grounder) {
    const Goal *goal = grounder->problem->goal;
    bool is_plain = goal_is_plain(goal);
    const Alternatives *ways = &goal->stages.items[0]->needs;
    if (!is_plain) add_checkpoints(grounder, goal);
    for (size_t a = 0; a < (is_plain ? ways->count : 1); a++) {
        Draft draft = {.is_possible = true, .spot = -1};
        if (is_plain) add_needs(grounder, &draft, &ways->items[a]);
        else need_last_stage(grounder, &draft, goal);
        if (draft.is_possible)
            PUSH_IN(grounder->arena, grounder->goals,
                    (GroundConjunction){draft.tests.items, (uint32_t)draft.tests.count});
    }
}

static void finish_task(Grounder *grounder) {
    Grounding *result = grounder->result;
    size_t count = grounder->sources.count;
    GroundVariable *variables = TAKE_ARRAY(grounder->arena, GroundVariable, count);
    result->start = TAKE_ARRAY(grounder->arena, Cell, count);
    for (size_t i = 0; i < count; i++) {
        const Fact *fact = grounder->sources.items[i];
        bool is_place = fact->ref && fact->ref->kind == REF_PLACE;
        variables[i] = is_place ? (GroundVariable){false,
                                                   true,
                                                   true,
                                                   {0},
                                                   {(int64_t)grounder->facts->spots.count - 1}}
                                : fact->range;
        result->start[i] = fact->has_value ? state_get(grounder->state, fact) : variables[i].min;
    }
    result->facts = grounder->sources.items;
    result->moves = grounder->moves.items;
    result->task = (GroundTask){
        variables,       grounder->actions.items,           grounder->goals.items,
        (uint32_t)count, (uint32_t)grounder->actions.count, (uint32_t)grounder->goals.count};
}

Grounding *ground(Arena *arena, Facts *facts, const Problem *problem, const State *state,
                  const Choice *choice, uint64_t most_work) {
    Grounder grounder = {arena, facts, problem, state, choice, most_work, NEW(arena, Grounding)};
    grounder.has_marks = problem->roles || problem->orders.count || !goal_is_plain(problem->goal);
    RESERVE_IN(arena, grounder.actions, problem->steps.count);
    RESERVE_IN(arena, grounder.moves, problem->steps.count);
    if (problem->has_things) survey_things(&grounder);
    for (size_t i = 0; i < problem->steps.count && facts->work <= most_work; i++) {
        if (!choice->is_shut_out || !choice->is_shut_out[i])
            bind_roles(&grounder, problem->steps.items[i], problem->steps.items[i]->roles, 0,
                       add_actions);
    }
    for (size_t i = 0; i < problem->orders.count; i++)
        add_checkpoints(&grounder, problem->orders.items[i]);
    add_goal(&grounder);
    if (grounder.journeys.count) add_travel(&grounder);
    finish_opaques(&grounder);
    if (facts->work > most_work) return NULL;
    finish_task(&grounder);
    return grounder.result;
}

const Grounding *ground_once(Compiler *compiler, const Problem *problem) {
    /* The facts go into the brain's arena, which they borrow for the while. */
    Facts facts = {.arena = *compiler->arena, .brain = compiler->brain};
    Grounding *grounding =
        ground(&facts.arena, &facts, problem, &(State){0}, &(Choice){0}, UINT64_MAX);
    grounding->space = search_prepare(&facts.arena, &grounding->task, MOST_PREPARATION);
    *compiler->arena = facts.arena;
    idmap_free(&facts.known, &facts.heap);
    compiler->planned_terms += facts.work / WORK_PER_PART;
    return grounding;
}
