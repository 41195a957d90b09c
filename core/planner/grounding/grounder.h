/* What the parts of grounding share. */
#ifndef THICKET_PLANNER_GROUNDING_GROUNDER_H
#define THICKET_PLANNER_GROUNDING_GROUNDER_H

#include "planner/grounding/ground.h"
#include "search/tuning.h"

typedef struct {
    VECTOR(GroundTest) tests;
    VECTOR(GroundEffect) effects;
    bool is_possible;
    bool is_barred;   /* by a need that no step can meet; it is kept to say why there is no plan */
    int64_t location; /* where the agent is while it takes the step; -1 if the step has no place */
} ActionDraft;

/* An action that has a place. Its table is filled in once every spot is known. */
typedef struct {
    uint32_t action;
    size_t start;
} TravelAction;

/* Where a step, with these entities, leaves what it brings. */
typedef struct {
    int64_t location;
    PlanMove move;
} Delivery;

typedef struct {
    const Fact *place;
    VECTOR(Delivery) deliveries;
} Cargo;

/* A count among an opaque's reads. Its items are known only once every action is. */
typedef struct {
    EvaluatedTerm *evaluated;
    uint32_t read;
    const Fact *count;
} CountRead;

/* The parts of grounding, in order. Each goes through a list, and can pause between two items. */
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

/* Where grounding goes on. Inside an item it pauses before it binds a role to a candidate: with a
 * `depth` of 2, the first role had candidate path[0], and the second was about to get path[1]. */
typedef struct {
    GroundPhase phase;
    size_t item, depth;
    size_t path[MAX_STEP_ROLES];
} GroundCursor;

/* What the task knows of one fact. */
typedef struct {
    uint32_t variable;    /* plus 1; 0 if the fact is not in the task */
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
    bool *is_stop;   /* by spot: whether the agent can come to be there */
    double **tables; /* by spot: the cost of the way there from each stop; may be NULL */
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
    VECTOR(Cargo) cargo;                    /* and what */
    PlanMove move;                          /* the one that is being bound */
    VECTOR(Supplies) supplies;              /* of each order */
    VECTOR(EvaluatedTerm *) dead_end_tests; /* their reads wait until every variable is known */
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

/* A step whose effects turn out to fall on the same value is not possible. */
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

/* Its reads have room for one more, the agent's place. */
EvaluatedTerm *new_evaluated_term(Grounder *grounder, Computation computation, size_t most_reads);
void add_read(EvaluatedTerm *evaluated, uint32_t variable);
EvaluatedTerm *evaluated_term_of(Grounder *grounder, ActionDraft *draft, const Residual *residual);
/* Keeps a step that expands out of its dead ends. Returns what its own plan is known to cost. */
double apply_subplan_result(Grounder *grounder, ActionDraft *draft);
/* These add the reads that are known only once every action is. */
void finish_count_read(Grounder *grounder, CountRead count_read);
void finish_dead_end_test(Grounder *grounder, EvaluatedTerm *evaluated);

/* ---- auxiliary_facts.c ---- */

/* The tests and effects that keep a step to its roles' entities, and to every order. */
void add_auxiliary_facts(Grounder *grounder, ActionDraft *draft, const StepSchema *schema);
void need_last_stage(Grounder *grounder, ActionDraft *draft, const Goal *goal);

/* ---- travel_costs.c ---- */

/* Only the first is kept. */
void note_unreachable(Grounder *grounder, const StepSchema *schema, const Ref *place);
/* Once every spot is known: first find_stops, and then add_travel for each journey. */
void find_stops(Grounder *grounder);
void add_travel(Grounder *grounder, TravelAction travel_action);

#endif
