/* The planner's view of a brain. A Domain holds the brain's actions, and is built once for each
 * brain. A Problem holds the part of the domain that matters to one goal. Neither changes after it
 * is built.
 *
 * An action becomes one StepSchema for each choice of its parameters. Its expressions are split
 * into the values that they read (Ref), and simple tests and effects on those values. For example:
 *
 *     action chop { needs has_axe  effect wood += 3  cost 4 }
 *
 * has the Refs `has_axe` and `wood`, the Test `has_axe == true` and the Effect `wood += 3`. Roles
 * are not bound to entities yet: grounding does that (grounding/ground.h). */
#ifndef THICKET_PLANNER_DOMAIN_DOMAIN_H
#define THICKET_PLANNER_DOMAIN_DOMAIN_H

#include "base/idmap.h"
#include "program/action_model.h"
#include "program/expr_form.h"
#include "search/search.h"

typedef enum {
    REF_VALUE,   /* a variable, or one key of a map, on which some action has an effect */
    REF_MEMBER,  /* whether an item is in a list that some action changes */
    REF_COUNT,   /* how many items of such a list pass some filters; it follows from the members */
    REF_INPUT,   /* any expression that no step changes. A bool one is false if it has no value. */
    REF_LOCATION /* where something is, as an index into Facts.locations */
} RefKind;

/* A value that steps read or change, such as `wood` or `beast.hp`. `roles` has the roles that it
 * names. */
typedef struct {
    RefKind kind;
    uint32_t index;
    const Type *type;
    /* Gives the current value. For REF_LOCATION it gives an entity or a vec, or is NULL for the
     * agent. */
    const Expr *read;
    const Variable *variable;
    const Expr *owner, *key; /* `beast` in `beast.hp`, and `k` in `stock[k]`; may be NULL */
    RoleSet roles;
} Ref;

typedef VECTOR(const Ref *) Refs;

static inline bool is_agents_location(const Ref *ref) {
    return ref->kind == REF_LOCATION && !ref->read;
}

/* An expression that is too complex for a Test or an Effect. For example, `a * b > 10` is a
 * residual whose reads are `a` and `b`. */
typedef struct {
    const Expr *expr; /* in which EXPR_STATE n stands for reads[n] */
    const Expr *source;
    Refs reads;
} Residual;

/* The right side of a test or effect, or a cost. It is `constant`, unless one of the pointers is
 * set. */
typedef struct {
    Cell constant;
    const Ref *input;
    const Residual *residual;
} Operand;

/* A comparison, such as `wood >= 5`. Without a `ref`, `value` is a residual that must be true. */
typedef struct {
    const Ref *ref;
    GroundRelation relation;
    Operand value;
} Test;

/* All tests of a Conjunction must hold. One of the Alternatives is enough. */
typedef VECTOR(Test) Conjunction;
typedef VECTOR(Conjunction) Alternatives;

/* `ref = value`, or with `adds`, `ref += value`. */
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

/* An action with its parameters chosen but its roles unbound, such as `craft(bow)`.
 *
 * A schema without a model is a checkpoint. A checkpoint does nothing in the game: it only tests
 * that one stage of a goal holds. The goal `a then b` has two checkpoints. */
typedef struct StepSchema {
    uint32_t id; /* index in Domain.schemas; the checkpoints of a `plan` request have none */
    SchemaName name;
    const Model *model;
    const Expr **arguments; /* constants, or defaults */
    RoleSet roles;
    Alternatives needs;
    VECTOR(Effect) effects;
    Operand cost;
    /* The step's place, and the entity that it takes there. Either may be NULL. */
    const Ref *at, *brings;
    /* The step's needs, if they are ordered with `then`. */
    const Goal *order;
    /* For a step that expands into an `achieve`: that goal, and its problem. */
    const Goal *subgoal;
    const Problem *subproblem;
    /* For a step that expands and has a place: the checkpoint that brings the agent there
     * first. */
    const struct StepSchema *arrival;
    const Goal *goal; /* of a checkpoint */
    uint32_t stage;
    /* If the planner cannot use the step: the reason, and where in the source. */
    const char *obstacle;
    Site site;
} StepSchema;

typedef VECTOR(const StepSchema *) StepSchemas;

/* One checkpoint for each stage. */
struct Goal {
    StepSchemas stages;
};

typedef struct Domain {
    /* For a `plan` request: the brain's domain, to which this one adds the request's goal. */
    const struct Domain *host;
    Heap heap;
    IdMap by_form; /* finds the Ref for an expression */
    uint32_t ref_count;
    StepSchemas schemas;       /* by id: the steps, in order of name, and among them checkpoints */
    IdMap writers;             /* from a variable to the StepSchemas that change it */
    StepSchemas movers;        /* the steps that have a place */
    const Ref *agent_location; /* NULL unless the brain has a `travel` */
    bool has_bringers;
    uint64_t preparation_work; /* of the tasks that were made with the brain */
    size_t residual_terms;     /* operators and operands in all residuals */
} Domain;

struct Problem {
    const Goal *goal;
    StepSchemas steps;           /* the steps that can help to reach the goal, by id */
    VECTOR(const Goal *) orders; /* the ordered needs of those steps */
    /* The values that decide whether there is a plan, here and in the subproblems. */
    Refs decisive;
    /* One schema of each action that expands into nodes, here and in the subproblems. */
    StepSchemas with_nodes;
    /* NULL, except in a simulation's copy of a problem: the values that it has changed. */
    const struct Overlay *overlay;
    RoleSet roles;
    RoleSet all_roles;        /* including the roles of the subproblems */
    uint32_t ref_count;       /* greater than every Ref.index */
    bool has_roles_or_places; /* here or in a subproblem */
    bool has_subgoals;        /* a step expands into an `achieve` */
    /* All agents have the same task, and differ only in their start state. */
    bool is_closed;
    /* The task that all agents share. It is NULL unless the problem is closed and was grounded with
     * the brain. */
    const struct Grounding *grounding;
};

/* What an `achieve` searches for, and how. */
typedef struct SearchRequest {
    const Problem *problem;
    bool is_fast;
    uint64_t budget;
} SearchRequest;

/* The nodes that the step expands into, if a simulation of them can fail. Otherwise NULL. */
static inline const SimulatedBody *step_body(const StepSchema *step) {
    const SimulatedBody *body = step->model ? step->model->body : NULL;
    return body && body->can_fail ? body : NULL;
}

/* Whether the step may turn out to be impossible, although its own needs hold. */
static inline bool step_expands(const StepSchema *step) { return step->subgoal || step_body(step); }

/* A plain goal has one stage and no roles, so it is an ordinary condition. */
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

/* Comparators for qsort and bsearch on the items of a StepSchemas. */
int schemas_by_id(const void *left, const void *right);
int schemas_by_name(const void *left, const void *right);
void domain_free(Domain *domain);

/* A hash of all that a search depends on, by names and not by places in the brain. `schemas` are
 * those that the problem's plans may hold. `known` keeps the hash of each schema, and is in `heap`.
 */
uint64_t problem_hash(const thk_brain *brain, const Problem *problem, const StepSchemas *schemas,
                      IdMap *known, Heap *heap);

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
/* False only if the two refs can never name the same stored value. */
bool refs_may_be_same(const Ref *a, const Ref *b);

#endif
