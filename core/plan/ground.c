/* Besides the facts, a task has marks of the planner's own:
 * - for the entity of a role that binds anew, that it has been used;
 * - for any other role, how many of its entities are ruled out from either end of their list. A
 * step rules out all but its own, with two effects however many there are;
 * - for a stage of an order, that it has been reached, and that a step has worked on it. A
 * checkpoint is reached only while no step has worked on a later one. */
#include "plan/ground.h"

enum { WORK_PER_PART = 12, WORK_PER_TERM = 8, MOST_PREPARATION = 200000000 };

typedef struct {
    VECTOR(GroundTest) tests;
    VECTOR(GroundEffect) effects;
    bool is_possible;
    bool is_barred; /* by a need that no step can meet: it is kept only to say why there is no plan
                     */
    int64_t spot;   /* where the agent is while it takes the step; -1 if the step has no place */
} Draft;

/* An action that has a place. Its table is filled in once every spot is known. */
typedef struct {
    uint32_t action;
    size_t start;
} Journey;

/* Where a step, with these entities, leaves what it brings. */
typedef struct {
    int64_t spot;
    Move move;
} Drop;

typedef struct {
    const Fact *place;
    VECTOR(Drop) drops;
} Cargo;

/* A count among an opaque's reads. Its items are known only once every action is. */
typedef struct {
    GroundOpaque *opaque;
    uint32_t read;
    const Fact *count;
} Counting;

typedef struct {
    Arena *arena;
    Facts *facts;
    const Problem *problem;
    const State *state;
    const Choice *choice;
    uint64_t most_work;
    Grounding *result;
    VECTOR(uint32_t) numbers; /* by fact: its variable, plus 1 */
    VECTOR(const Fact *) sources;
    VECTOR(GroundAction) actions;
    VECTOR(Move) moves;
    VECTOR(GroundConjunction) goals;
    VECTOR(Journey) journeys;
    VECTOR(Handle) * casts;                /* by role: every entity that it may take */
    VECTOR(int64_t) drop_spots;            /* where something may be brought */
    VECTOR(Cargo) cargo;                   /* and what */
    Move move;                             /* the one that is being bound */
    VECTOR(Supplies) supplies;             /* of each order */
    VECTOR(GroundOpaque *) dead_end_tests; /* their reads wait until every variable is known */
    VECTOR(Counting) countings;
} Grounder;

static uint32_t variable_of(Grounder *grounder, const Fact *fact) {
    while (grounder->numbers.count <= fact->number) PUSH_IN(grounder->arena, grounder->numbers, 0);
    if (!grounder->numbers.items[fact->number]) {
        PUSH_IN(grounder->arena, grounder->sources, fact);
        grounder->numbers.items[fact->number] = (uint32_t)grounder->sources.count;
    }
    return grounder->numbers.items[fact->number] - 1;
}

static const Fact *fact_for(Grounder *grounder, Draft *draft, const Ref *ref) {
    const Fact *fact = facts_get(grounder->facts, ref);
    if (!fact->has_value && !grounder->result->unread) grounder->result->unread = ref;
    draft->is_possible &= fact->has_value;
    grounder->facts->work += WORK_PER_PART;
    return fact;
}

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

/* `schema` only carries the role, as its last. */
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

/* ---- The parts of an action ---- */

/* Whether it has no value whichever branches it takes. */
static bool is_never_known(const Expr *expr, const bool *is_absent) {
    if (expr->kind == EXPR_STATE) return is_absent[expr->index];
    if (expr->kind == EXPR_CHOICE && is_never_known(expr->operands[1], is_absent) &&
        is_never_known(expr->operands[2], is_absent))
        return true;
    bool branches = expr->kind == EXPR_CHOICE || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    for (size_t i = 0; i < (branches ? 1 : expr->operand_count); i++) {
        if (is_never_known(expr->operands[i], is_absent)) return true;
    }
    return false;
}

/* Its reads have room for one more, the agent's place. */
static GroundOpaque *new_opaque(Grounder *grounder, Computation computation, size_t most_reads) {
    GroundOpaque *opaque = NEW(grounder->arena, GroundOpaque);
    opaque->code = memcpy(NEW(grounder->arena, Computation), &computation, sizeof computation);
    opaque->reads = TAKE_ARRAY(grounder->arena, uint32_t, most_reads + 1);
    return opaque;
}

static void add_read(GroundOpaque *opaque, uint32_t variable) {
    ((uint32_t *)opaque->reads)[opaque->read_count++] = variable;
}

static GroundOpaque *opaque_of(Grounder *grounder, Draft *draft, const Residual *residual) {
    size_t count = residual->reads.count;
    int64_t *pinned = TAKE_ARRAY(grounder->arena, int64_t, count);
    bool *is_absent = NEW_ARRAY(grounder->arena, bool, count);
    GroundOpaque *opaque = new_opaque(grounder, (Computation){residual, pinned, is_absent}, count);
    opaque->work = WORK_PER_TERM * (residual->expr->cost + 2);
    Draft if_all_are_read = {.is_possible = true};
    for (size_t i = 0; i < count; i++) {
        const Ref *ref = residual->reads.items[i];
        pinned[i] = ref->kind == REF_PLACE && !ref->read ? draft->spot : -1;
        if (pinned[i] >= 0) continue;
        const Fact *fact = fact_for(grounder, &if_all_are_read, ref);
        is_absent[i] = !fact->has_value;
        if (ref->kind == REF_COUNT)
            PUSH_IN(grounder->arena, grounder->countings, (Counting){opaque, (uint32_t)i, fact});
        add_read(opaque, variable_of(grounder, fact));
    }
    draft->is_possible &= if_all_are_read.is_possible || !is_never_known(residual->expr, is_absent);
    return opaque;
}

static void finish_counting(Grounder *grounder, Counting counting) {
    Facts *facts = grounder->facts;
    GroundOpaque *opaque = counting.opaque;
    Computation *computation = (Computation *)opaque->code;
    size_t before = computation->counted.count;
    for (size_t i = 0; i < facts->all.count; i++) {
        const Fact *item = facts->all.items[i];
        int64_t change = count_change(facts, counting.count, item);
        if (change)
            PUSH_IN(
                grounder->arena, computation->counted,
                (CountedItem){counting.read, variable_of(grounder, item), item->value.i, change});
    }
    size_t added = computation->counted.count - before;
    opaque->reads = memcpy(TAKE_ARRAY(grounder->arena, uint32_t, opaque->read_count + added),
                           opaque->reads, opaque->read_count * sizeof *opaque->reads);
    for (size_t i = before; i < before + added; i++)
        add_read(opaque, computation->counted.items[i].variable);
    facts->work += facts->all.count + added * sizeof(CountedItem) * 2;
}

static OpaqueAnswer compute_residual(Facts *facts, const GroundOpaque *opaque, const Cell *state,
                                     Cell *result) {
    const Computation *computation = opaque->code;
    size_t count = computation->residual->reads.count;
    Cell reads[count + 1];
    for (size_t i = 0, next = 0; i < count; i++)
        reads[i] = computation->pinned[i] < 0 ? state[opaque->reads[next++]]
                                              : (Cell){computation->pinned[i]};
    for (size_t i = 0; i < computation->counted.count; i++) {
        const CountedItem *item = &computation->counted.items[i];
        if (state[item->variable].i != item->was) reads[item->read].i += item->change;
    }
    OpaqueAnswer answer =
        facts_compute(facts, computation->residual, reads, computation->is_absent, result);
    if (answer == OPAQUE_NO_VALUE && computation->priced) facts->unpriced = computation->priced;
    return answer;
}

OpaqueAnswer ground_compute(void *context, const GroundOpaque *opaque, const Cell *state,
                            Cell *result) {
    const Computation *computation = opaque->code;
    if (computation->lesson) {
        result->i = lesson_allows(computation->lesson, computation->heeded, opaque, state);
        return OPAQUE_VALUE;
    }
    result->f = computation->constant;
    OpaqueAnswer answer =
        computation->residual ? compute_residual(context, opaque, state, result) : OPAQUE_VALUE;
    double travel = computation->travel +
                    (computation->table ? computation->table[state[computation->place].i] : 0);
    if (answer != OPAQUE_VALUE || travel == 0 || result->f < 0) return answer;
    result->f += travel;
    return isinf(travel) ? OPAQUE_NO_VALUE : answer;
}

static Cell value_of(Grounder *grounder, Draft *draft, Operand operand) {
    return operand.input ? fact_for(grounder, draft, operand.input)->value : operand.constant;
}

static void add_test(Grounder *grounder, Draft *draft, const Fact *fact, GroundRelation relation,
                     Cell value) {
    draft->is_barred |= grounder->problem->has_things && !fact_can_meet(fact, relation, value);
    PUSH_IN(grounder->arena, draft->tests,
            (GroundTest){variable_of(grounder, fact), relation, value, NULL});
}

/* A step whose effects turn out to fall on the same value is not possible. */
static void add_effect(Grounder *grounder, Draft *draft, const Fact *fact, GroundEffect effect) {
    effect.variable = variable_of(grounder, fact);
    for (size_t i = 0; fact->ref && i < draft->effects.count; i++)
        draft->is_possible &= draft->effects.items[i].variable != effect.variable;
    PUSH_IN(grounder->arena, draft->effects, effect);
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

/* The mark must be at most `allowed`, and becomes `after`. */
static void use_mark(Grounder *grounder, Draft *draft, const Fact *mark, int64_t allowed,
                     int64_t after) {
    add_test(grounder, draft, mark, allowed ? RELATION_AT_MOST : RELATION_EQUAL, (Cell){allowed});
    if (after) add_effect(grounder, draft, mark, (GroundEffect){.value = {after}});
    grounder->facts->work += WORK_PER_PART;
}

static void add_role_marks(Grounder *grounder, Draft *draft, const Schema *schema) {
    Facts *facts = grounder->facts;
    FOR_EACH_LANE (number, schema->roles) {
        const PlanRole *role = facts->brain->roles.items[number];
        if (role->is_each && schema->model)
            use_mark(grounder, draft, facts_mark(facts, role, facts->bound[number]), 0, 1);
        int64_t last = (int64_t)grounder->casts[number].count - 1, nth = 0;
        if (role->is_each || last < 1) continue;
        while (nth < last && grounder->casts[number].items[nth] != facts->bound[number]) nth++;
        facts->work += (uint64_t)nth;
        use_mark(grounder, draft, facts_counter(facts, role, 0, last), nth, nth);
        use_mark(grounder, draft, facts_counter(facts, role, 1, last), last - nth, last - nth);
    }
}

/* ---- Orders ---- */

static const Fact *reached_mark(Grounder *grounder, const Goal *goal, size_t stage) {
    return facts_mark(grounder->facts, goal, 2 * stage);
}
static const Fact *touched_mark(Grounder *grounder, const Goal *goal, size_t stage) {
    return facts_mark(grounder->facts, goal, 2 * stage + 1);
}

static size_t first_stage(const Grounder *grounder, const Goal *goal) {
    return goal == grounder->problem->goal ? grounder->choice->first_stage : 0;
}

static const Supplies *supplies_of(Grounder *grounder, const Goal *goal) {
    size_t at = 0;
    while (at < grounder->supplies.count && grounder->supplies.items[at].goal != goal) at++;
    if (at == grounder->supplies.count) {
        Supplies found = supplies_find(grounder->arena, grounder->facts, goal,
                                       first_stage(grounder, goal), grounder->most_work);
        PUSH_IN(grounder->arena, grounder->supplies, found);
    }
    return &grounder->supplies.items[at];
}

static void add_order_marks(Grounder *grounder, Draft *draft, const Schema *schema,
                            const Goal *goal) {
    size_t first = first_stage(grounder, goal), count = goal->stages.count;
    if (schema->goal == goal) {
        if (schema->stage > first)
            add_test(grounder, draft, reached_mark(grounder, goal, schema->stage - 1),
                     RELATION_EQUAL, (Cell){1});
        for (size_t later = schema->stage + 1; later < count; later++)
            add_test(grounder, draft, touched_mark(grounder, goal, later), RELATION_EQUAL,
                     (Cell){0});
        add_effect(grounder, draft, reached_mark(grounder, goal, schema->stage),
                   (GroundEffect){.value = {1}});
    } else if (schema->order == goal) {
        add_test(grounder, draft, reached_mark(grounder, goal, count - 1), RELATION_EQUAL,
                 (Cell){1});
        for (size_t mark = 0; mark < 2 * count; mark++)
            add_effect(grounder, draft, facts_mark(grounder->facts, goal, mark), (GroundEffect){0});
    } else if (count > first + 1) {
        size_t stage = stage_worked_on(supplies_of(grounder, goal), schema);
        if (stage > first)
            add_effect(grounder, draft, touched_mark(grounder, goal, stage),
                       (GroundEffect){.value = {1}});
        grounder->facts->work += WORK_PER_PART * count;
    }
}

/* ---- Steps that expand ---- */

/* Returns what the step's own plan is known to cost. */
static double apply_lesson(Grounder *grounder, Draft *draft) {
    const Lessons *lessons = grounder->choice->lessons;
    if (!lessons || !grounder->move.schema->subgoal) return 0;
    grounder->facts->work += lessons->count;
    const Lesson *lesson = lesson_find(lessons, &grounder->move);
    if (!lesson) return 0;
    if (lesson->dead_ends.count && !isinf(lesson->cost)) {
        GroundOpaque *opaque = new_opaque(grounder, (Computation){.lesson = lesson}, 0);
        PUSH_IN(grounder->arena, grounder->dead_end_tests, opaque);
        PUSH_IN(grounder->arena, draft->tests, (GroundTest){.opaque = opaque});
    }
    return lesson->cost;
}

static void finish_dead_end_test(Grounder *grounder, GroundOpaque *opaque) {
    Computation *computation = (Computation *)opaque->code;
    size_t count = grounder->sources.count;
    opaque->reads = TAKE_ARRAY(grounder->arena, uint32_t, count + 1);
    computation->heeded = TAKE_ARRAY(grounder->arena, const Fact *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Fact *fact = grounder->sources.items[i];
        if (!fact->has_value || !lesson_heeds(computation->lesson, fact)) continue;
        computation->heeded[opaque->read_count] = fact;
        add_read(opaque, i);
    }
    opaque->work = WORK_PER_TERM * (uint32_t)(computation->lesson->dead_ends.count +
                                              computation->lesson->openings.count);
    grounder->facts->work += WORK_PER_PART * count;
}

/* ---- Actions ---- */

static void note_cut_off(Grounder *grounder, const Schema *schema, const Ref *place) {
    if (grounder->result->cut_off) return;
    grounder->result->cut_off = schema;
    grounder->result->cut_off_place = place;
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
    if (!draft.is_barred) add_role_marks(grounder, &draft, schema);
    if (!goal_is_plain(grounder->problem->goal))
        add_order_marks(grounder, &draft, schema, grounder->problem->goal);
    for (size_t i = 0; i < grounder->problem->orders.count; i++)
        add_order_marks(grounder, &draft, schema, grounder->problem->orders.items[i]);

    GroundAction action = {.cost = value_of(grounder, &draft, schema->cost).f};
    if (action.cost < 0)
        action = (GroundAction){
            .opaque_cost = new_opaque(grounder, (Computation){.constant = action.cost}, 0)};
    action.cost += apply_lesson(grounder, &draft);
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
    const Fact *start =
        schema->at ? fact_for(grounder, &draft, schema->brings ? schema->brings : schema->at)
                   : NULL;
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
        else
            add_test(grounder, &draft, reached_mark(grounder, goal, goal->stages.count - 1),
                     RELATION_EQUAL, (Cell){1});
        if (draft.is_possible)
            PUSH_IN(grounder->arena, grounder->goals,
                    (GroundConjunction){draft.tests.items, (uint32_t)draft.tests.count});
    }
}

/* From a boundary, the way on starts at its point that is nearest to where the plan starts. That is
 * only sure to be right if there is nowhere else to come from or go to. */
static bool assumes_a_point(const Facts *facts, const bool *is_stop) {
    size_t stops = 0;
    bool has_boundary = false;
    for (size_t i = 0; i < facts->spots.count; i++) {
        stops += is_stop[i];
        has_boundary |= is_stop[i] && facts->spots.items[i].shape.polygon;
    }
    return has_boundary && stops > 1;
}

/* The agent can only be where it starts, or where a step leaves it. */
static void add_travel(Grounder *grounder) {
    Facts *facts = grounder->facts;
    const Fact *agent = facts_get(facts, facts->brain->domain->whereabouts);
    size_t count = facts->spots.count;
    bool *is_stop = NEW_ARRAY(grounder->arena, bool, count);
    double **tables = NEW_ARRAY(grounder->arena, double *, count);
    for (size_t i = 0; i < grounder->journeys.count; i++)
        is_stop[grounder->journeys.items[i].start] = true;
    for (size_t i = 0; i < grounder->drop_spots.count; i++)
        is_stop[grounder->drop_spots.items[i]] = true;
    grounder->result->is_approximate = assumes_a_point(facts, is_stop);
    int64_t origin = state_get(grounder->state, agent).i;
    is_stop[origin] = true;
    for (size_t i = 0; i < grounder->journeys.count && facts->work <= grounder->most_work; i++) {
        size_t to = grounder->journeys.items[i].start;
        GroundAction *action = &grounder->actions.items[grounder->journeys.items[i].action];
        const Schema *schema = grounder->moves.items[grounder->journeys.items[i].action].schema;
        if (!tables[to]) {
            tables[to] = TAKE_ARRAY(grounder->arena, double, count);
            for (size_t from = 0; from < count; from++) {
                tables[to][from] =
                    is_stop[from] ? travel_cost(facts, from, to, grounder->most_work) : INFINITY;
                if (tables[to][from] < 0) grounder->result->negative = schema;
            }
            if (isinf(tables[to][origin]))
                note_cut_off(grounder, schema, schema->brings ? schema->brings : schema->at);
            facts->work += count;
        }
        action->cost_variable = variable_of(grounder, agent);
        if (!grounder->choice->is_last_resort) action->cost_table = tables[to];
        else if (!action->opaque_cost)
            action->opaque_cost = new_opaque(grounder, (Computation){.constant = action->cost}, 0);
        if (!action->opaque_cost) continue;
        GroundOpaque *opaque = (GroundOpaque *)action->opaque_cost;
        add_read(opaque, action->cost_variable);
        ((Computation *)opaque->code)->place = action->cost_variable;
        ((Computation *)opaque->code)->table = tables[to];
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
    for (size_t i = 0; i < grounder.countings.count && facts->work <= most_work; i++)
        finish_counting(&grounder, grounder.countings.items[i]);
    for (size_t i = 0; i < grounder.dead_end_tests.count && facts->work <= most_work; i++)
        finish_dead_end_test(&grounder, grounder.dead_end_tests.items[i]);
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
