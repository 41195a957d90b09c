/* The state of a grounding that is under way. Only the files of this folder use it; others use
 * ground.h. */
#ifndef THICKET_PLANNER_GROUNDING_GROUNDER_H
#define THICKET_PLANNER_GROUNDING_GROUNDER_H

#include "planner/grounding/ground.h"
#include "search/tuning.h"

/* The action that is being built. It is added to the task only if it stays possible. */
typedef struct {
    VECTOR(GroundTest) tests;
    VECTOR(GroundEffect) effects;
    bool is_possible;
    /* A need can never be met; the action is kept only to explain why there is no plan. */
    bool is_barred;
    int64_t location; /* where the agent is while it takes the step; -1 if the step has no place */
} ActionDraft;

/* An action that has a place, with the location at which it starts. Its cost table is filled in
 * once every location is known. */
typedef struct {
    uint32_t action;
    size_t start;
} TravelAction;

/* A move with `brings`, and the location at which it leaves the entity. */
typedef struct {
    int64_t location;
    PlanMove move;
} Delivery;

/* An entity that steps can move, such as the ox in `brings beast`. `place` is the fact for its
 * location. */
typedef struct {
    const Fact *place;
    VECTOR(Delivery) deliveries;
} Cargo;

/* A count that an evaluated term reads. Its items are known only once all actions are made. */
typedef struct {
    EvaluatedTerm *evaluated;
    uint32_t read;
    const Fact *count;
} CountRead;

/* The phases of grounding, in order. Each goes through a list, and can pause between two items. */
typedef enum {
    GROUNDING_ROLES,
    GROUNDING_CARGO,
    GROUNDING_STEPS,
    GROUNDING_ORDERS,
    GROUNDING_GOAL_STAGES,
    GROUNDING_GOAL,
    GROUNDING_TRAVEL,
    GROUNDING_COUNTS,
    GROUNDING_DEAD_ENDS
} GroundPhase;

/* Where grounding continues after a pause. Inside an item, it pauses before it binds a role. For
 * example, with a `depth` of 2, the first role has candidate path[0], and the second role gets
 * candidate path[1] next. */
typedef struct {
    GroundPhase phase;
    size_t item, depth;
    size_t path[MAX_STEP_ROLES];
} GroundCursor;

/* What the task knows of one fact. */
typedef struct {
    uint32_t variable;    /* the task's variable plus 1, or 0 if the fact is not in the task */
    uint32_t last_writer; /* the number of the last draft that had an effect on it */
} FactUse;

struct Grounder {
    Arena *arena;
    Facts *facts;
    const Problem *problem;
    const PlanState *state;
    const CandidateChoice *choice;
    uint64_t most_work; /* 0 once any other limit has been passed */
    size_t most_bytes;
    Grounding *result;
    size_t bytes; /* without the vectors of actions and moves */
    uint64_t pause_at;
    GroundCursor cursor;
    bool has_paused;
    ActionDraft draft; /* its buffers are used again for each action */
    uint32_t draft_number;
    bool *is_stop;   /* by location: whether the agent can ever be there */
    double **tables; /* by location: the cost of the way there from each stop; may be NULL */
    size_t location_count, origin;
    bool has_auxiliary_facts;
    VECTOR(FactUse) uses; /* by fact */
    VECTOR(const Fact *) sources;
    VECTOR(GroundAction) actions;
    VECTOR(PlanMove) moves;
    VECTOR(GroundConjunction) goals;
    VECTOR(TravelAction) travel_actions;
    VECTOR(Handle) * role_entities;         /* by role: every entity that it may take */
    VECTOR(int64_t) delivery_locations;     /* where something may be brought */
    VECTOR(Cargo) cargo;                    /* what may be brought */
    PlanMove move;                          /* the move whose roles are being bound */
    VECTOR(Supplies) supplies;              /* one for each ordered goal */
    VECTOR(EvaluatedTerm *) dead_end_tests; /* their reads are added once all variables are known */
    VECTOR(CountRead) count_reads;
};

static inline bool is_over_limit(const Grounder *grounder) {
    return grounder->facts->work > grounder->most_work;
}

static inline uint32_t variable_of(Grounder *grounder, const Fact *fact) {
    while (grounder->uses.count <= fact->number)
        PUSH_IN(grounder->arena, grounder->uses, (FactUse){0});
    FactUse *use = &grounder->uses.items[fact->number];
    if (!use->variable) {
        PUSH_IN(grounder->arena, grounder->sources, fact);
        use->variable = (uint32_t)grounder->sources.count;
    }
    return use->variable - 1;
}

static inline const Fact *fact_for(Grounder *grounder, ActionDraft *draft, const Ref *ref) {
    const Fact *fact = facts_get(grounder->facts, ref);
    if (!fact->has_value && !grounder->result->unread) grounder->result->unread = ref;
    draft->is_possible &= fact->has_value;
    grounder->facts->work += WORK_PER_PART;
    return fact;
}

static inline void add_test(Grounder *grounder, ActionDraft *draft, const Fact *fact,
                            GroundRelation relation, Cell value) {
    draft->is_barred |=
        grounder->problem->has_roles_or_places && !fact_can_meet(fact, relation, value);
    PUSH_IN(grounder->arena, draft->tests,
            (GroundTest){variable_of(grounder, fact), relation, value, NULL});
}

/* An action with two effects on the same stored value is not possible. */
static inline void add_effect(Grounder *grounder, ActionDraft *draft, const Fact *fact,
                              GroundEffect effect) {
    effect.variable = variable_of(grounder, fact);
    FactUse *use = &grounder->uses.items[fact->number];
    if (fact->ref && use->last_writer == grounder->draft_number) draft->is_possible = false;
    use->last_writer = grounder->draft_number;
    PUSH_IN(grounder->arena, draft->effects, effect);
}

static inline size_t first_stage(const Grounder *grounder, const Goal *goal) {
    return goal == grounder->problem->goal ? grounder->choice->first_stage : 0;
}

/* ---- evaluated_terms.c ---- */

/* The term has room for `most_reads` reads, and one more for the agent's location. */
EvaluatedTerm *new_evaluated_term(Grounder *grounder, Computation computation, size_t most_reads);
void add_read(EvaluatedTerm *evaluated, uint32_t variable);
EvaluatedTerm *evaluated_term_of(Grounder *grounder, ActionDraft *draft, const Residual *residual);
/* Adds a test that keeps a step that expands out of its known dead ends. Returns the known cost of
 * the step's subplan. */
double apply_subplan_result(Grounder *grounder, ActionDraft *draft);
/* These add the reads that are known only once all actions are made. */
void finish_count_read(Grounder *grounder, CountRead count_read);
void finish_dead_end_test(Grounder *grounder, EvaluatedTerm *evaluated);

/* ---- linear_tests.c ---- */

/* `term` evaluates `residual`. Returns NULL unless the residual is a linear test. */
const LinearTest *linear_test_of(Grounder *grounder, const Residual *residual,
                                 const EvaluatedTerm *term);

/* ---- auxiliary_facts.c ---- */

/* Adds the tests and effects that keep a role's entity the same throughout a plan, and the stages
 * of a goal in order. */
void add_auxiliary_facts(Grounder *grounder, ActionDraft *draft, const StepSchema *schema);
void need_last_stage(Grounder *grounder, ActionDraft *draft, const Goal *goal);

/* ---- travel_costs.c ---- */

/* Records a place that cannot be reached, for the reason. Only the first such place is kept. */
void note_unreachable(Grounder *grounder, const StepSchema *schema, const Ref *place);
/* Once every location is known, call find_stops, and then add_travel for each TravelAction. */
void find_stops(Grounder *grounder);
void add_travel(Grounder *grounder, TravelAction travel_action);

#endif
