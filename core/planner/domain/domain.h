/* A brain's actions as the planner sees them, worked out once per brain; and what of that matters
 * to one goal, worked out once per goal. Nothing here changes after it is made.
 *
 * An action becomes a StepSchema for each choice of its parameters. Its expressions are taken apart
 * into what steps can change and what they cannot, which are Refs, and into simple tests and
 * effects on those. What isn't simple stays an expression over Refs, a Residual. Roles are still
 * open: facts.h binds them. */
#ifndef THICKET_PLANNER_DOMAIN_DOMAIN_H
#define THICKET_PLANNER_DOMAIN_DOMAIN_H

#include "base/idmap.h"
#include "program/expr_form.h"
#include "program/model.h"
#include "search/search.h"

typedef enum {
    REF_VALUE,   /* a variable, or one key of a map, on which some action has an effect */
    REF_MEMBER,  /* whether such a list has an item */
    REF_COUNT,   /* of such a list's items that pass some filters; it follows from the members */
    REF_INPUT,   /* any expression that no step changes. A bool one is false if it has no value. */
    REF_LOCATION /* where something is, as the number of a spot */
} RefKind;

typedef struct {
    RefKind kind;
    uint32_t index;
    const Type *type;
    const Expr *read; /* its value now; for a place, the entity or the vec, or NULL for the agent */
    const Variable *variable;
    const Expr *owner, *key; /* may be NULL */
    RoleSet roles;
} Ref;

typedef VECTOR(const Ref *) Refs;

static inline bool is_agents_location(const Ref *ref) {
    return ref->kind == REF_LOCATION && !ref->read;
}

typedef struct {
    const Expr *expr; /* in which EXPR_STATE n stands for reads[n] */
    const Expr *source;
    Refs reads;
} Residual;

/* A constant, unless one of the pointers is set. */
typedef struct {
    Cell constant;
    const Ref *input;
    const Residual *residual;
} Operand;

/* Without a `ref`, `value` is a residual that must be true. */
typedef struct {
    const Ref *ref;
    GroundRelation relation;
    Operand value;
} Test;

typedef VECTOR(Test) Conjunction;
typedef VECTOR(Conjunction) Alternatives;

typedef struct {
    const Ref *ref;
    bool adds;
    Operand value;
} Effect;

typedef struct Goal Goal;
typedef struct Problem Problem;

/* Names a schema by what the brain declares, so that the name can be stored. For `craft(item:
 * Item)` with the third member of Item, `choice` is 2. Parameters count like digits, the last
 * fastest. */
typedef struct {
    uint32_t action; /* 1 plus the action's index; 0 for a checkpoint of an achieve's own goal */
    uint32_t choice;
    uint32_t part; /* PART_STEP, PART_ARRIVAL, or PART_FIRST_STAGE plus a checkpoint's stage */
} SchemaName;

enum { PART_STEP = 0, PART_ARRIVAL = 1, PART_FIRST_STAGE = 2 };

/* A step that is still to be given its entities; or, without a model, the checkpoint for one stage
 * of a goal. */
typedef struct StepSchema {
    uint32_t id; /* among the brain's; a guest's checkpoint has none */
    SchemaName name;
    const Model *model;
    const Expr **arguments; /* constants, or defaults */
    RoleSet roles;
    Alternatives needs;
    VECTOR(Effect) effects;
    Operand cost;
    const Ref *at, *brings;
    const Goal *order;
    const Goal *subgoal;
    const Problem *subproblem;
    const struct StepSchema
        *arrival;     /* a checkpoint at its place, which its own plan begins with */
    const Goal *goal; /* of a checkpoint */
    uint32_t stage;
    /* If the planner cannot use it: why, and where. */
    const char *obstacle;
    Site site;
} StepSchema;

typedef VECTOR(const StepSchema *) StepSchemas;

struct Goal {
    StepSchemas stages;
};

typedef struct Domain {
    const struct Domain *host; /* the brain's, if this only adds a guest's goal to it */
    Heap heap;
    IdMap by_form; /* of Ref */
    uint32_t ref_count;
    StepSchemas schemas;       /* by id: the steps, in order of name, and among them checkpoints */
    IdMap writers;             /* from a variable to the Schemas that have an effect on it */
    StepSchemas movers;        /* those that have a place */
    const Ref *agent_location; /* of the agent, if the brain has a `travel` */
    bool has_bringers;
    uint64_t preparation_work; /* of the tasks that were made with the brain */
    size_t residual_terms;     /* operators and operands in all residuals */
} Domain;

struct Problem {
    const Goal *goal;
    StepSchemas steps;           /* those that can help, by id */
    VECTOR(const Goal *) orders; /* of their needs */
    Refs decisive; /* what says whether there is a plan, here and in its subproblems */
    RoleSet roles;
    RoleSet all_roles;                 /* with those of its subproblems */
    uint32_t ref_count;                /* above every index */
    bool has_roles_or_places;          /* roles or places, here or in a subproblem */
    bool is_closed;                    /* it is the same task for every agent, but for its start */
    const struct Grounding *grounding; /* if it is closed, and kept */
};

/* A goal of one stage and no roles is simply a condition. */
static inline bool goal_is_plain(const Goal *goal) {
    return goal->stages.count == 1 && !goal->stages.items[0]->roles;
}

/* Where the agent must be to begin a step that has a place. */
static inline const Ref *start_of(const StepSchema *step) {
    return step->brings ? step->brings : step->at;
}

/* The list that a chain of filters starts from. */
static inline const Expr *unfiltered(const Expr *list) {
    while (expr_is_filter(list)) list = list->operands[0];
    return list;
}

/* For qsort and bsearch, on Schemas' items. */
int schemas_by_id(const void *left, const void *right);
int schemas_by_name(const void *left, const void *right);
void domain_free(Domain *domain);

/* Whether the effect can make the test true. */
bool effect_serves(const Effect *effect, const Test *test);
bool relation_holds(GroundRelation relation, bool is_float, Cell a, Cell b);

static inline bool operand_is_constant(Operand operand) {
    return !operand.input && !operand.residual;
}

/* The directions in which an effect can move a value, or in which a test needs it to move. */
enum { WAY_UP = 1, WAY_DOWN = 2, WAY_EITHER = WAY_UP | WAY_DOWN };
uint8_t ways_of_effect(const Effect *effect);
uint8_t ways_of_test(const Test *test);
bool refs_may_be_same(const Ref *a, const Ref *b);

#endif
