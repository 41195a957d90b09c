/* What the parts of grounding share. */
#ifndef THICKET_PLAN_GROUNDER_H
#define THICKET_PLAN_GROUNDER_H

#include "plan/ground.h"
#include "plan/tuning.h"

typedef struct {
    VECTOR(GroundTest) tests;
    VECTOR(GroundEffect) effects;
    bool is_possible;
    bool is_barred; /* by a need that no step can meet; it is kept to say why there is no plan */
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
    bool has_marks;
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

static inline uint32_t variable_of(Grounder *grounder, const Fact *fact) {
    while (grounder->numbers.count <= fact->number) PUSH_IN(grounder->arena, grounder->numbers, 0);
    if (!grounder->numbers.items[fact->number]) {
        PUSH_IN(grounder->arena, grounder->sources, fact);
        grounder->numbers.items[fact->number] = (uint32_t)grounder->sources.count;
    }
    return grounder->numbers.items[fact->number] - 1;
}

static inline const Fact *fact_for(Grounder *grounder, Draft *draft, const Ref *ref) {
    const Fact *fact = facts_get(grounder->facts, ref);
    if (!fact->has_value && !grounder->result->unread) grounder->result->unread = ref;
    draft->is_possible &= fact->has_value;
    grounder->facts->work += WORK_PER_PART;
    return fact;
}

static inline void add_test(Grounder *grounder, Draft *draft, const Fact *fact,
                            GroundRelation relation, Cell value) {
    draft->is_barred |= grounder->problem->has_things && !fact_can_meet(fact, relation, value);
    PUSH_IN(grounder->arena, draft->tests,
            (GroundTest){variable_of(grounder, fact), relation, value, NULL});
}

/* A step whose effects turn out to fall on the same value is not possible. */
static inline void add_effect(Grounder *grounder, Draft *draft, const Fact *fact,
                              GroundEffect effect) {
    effect.variable = variable_of(grounder, fact);
    for (size_t i = 0; fact->ref && i < draft->effects.count; i++)
        draft->is_possible &= draft->effects.items[i].variable != effect.variable;
    PUSH_IN(grounder->arena, draft->effects, effect);
}

static inline size_t first_stage(const Grounder *grounder, const Goal *goal) {
    return goal == grounder->problem->goal ? grounder->choice->first_stage : 0;
}

/* ---- opaques.c ---- */

/* Its reads have room for one more, the agent's place. */
GroundOpaque *new_opaque(Grounder *grounder, Computation computation, size_t most_reads);
void add_read(GroundOpaque *opaque, uint32_t variable);
GroundOpaque *opaque_of(Grounder *grounder, Draft *draft, const Residual *residual);
/* Keeps a step that expands out of its dead ends. Returns what its own plan is known to cost. */
double apply_lesson(Grounder *grounder, Draft *draft);
/* Adds the reads that are known only once every action is. */
void finish_opaques(Grounder *grounder);

/* ---- marks.c ---- */

/* The tests and effects that keep a step to its roles' entities, and to every order. */
void add_marks(Grounder *grounder, Draft *draft, const Schema *schema);
void need_last_stage(Grounder *grounder, Draft *draft, const Goal *goal);

/* ---- journeys.c ---- */

/* Only the first is kept. */
void note_cut_off(Grounder *grounder, const Schema *schema, const Ref *place);
/* Once every spot is known. */
void add_travel(Grounder *grounder);

#endif
