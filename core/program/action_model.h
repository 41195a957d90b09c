/* What a brain tells the planner: roles, and what its actions need, do and cost. Parameters and
 * roles are locals, which whoever evaluates these expressions must set. */
#ifndef THICKET_PROGRAM_ACTION_MODEL_H
#define THICKET_PROGRAM_ACTION_MODEL_H

#include "program/expr.h"
#include "program/symbols.h"
#include "program/tree_vars.h"

/* One bit per role, by number. */
typedef uint64_t RoleSet;

typedef struct PlanRole {
    const char *name;
    uint32_t
        number; /* above those of the roles that it depends on, and otherwise in order of name */
    RoleSet parents; /* all that it depends on */
    bool is_each, is_claimed, is_strict;
    size_t among;
    const Expr *local, *from;
    const Expr *prefer, *best, *avoid, *until; /* may be NULL */
    /* With `avoid`: the agent's map from entities to their failures. See avoidance.c. */
    const Variable *avoided;
    /* If `until` reads `failed_at`: that local, and the agent's map from entities to its value. */
    const Expr *failed_at;
    const Variable *failure_places;
    Variables vars; /* those that its clauses read */
} PlanRole;

/* Conditions that are to be met one after another. */
typedef VECTOR(const Expr *) Stages;

typedef struct {
    const Expr *place, *value;
    bool adds;
    const Expr *item; /* of a list's += or -=, whose `value` is the list afterwards */
    bool removes;
} ModelEffect;

/* Nodes that are simulated, and what the result depends on. */
typedef struct {
    const struct thk_node *root;
    /* One read of each variable, and one more if it is also read from another entity. */
    VECTOR(const Expr *) reads;
    bool is_incomplete; /* there are more reads than these */
    bool reads_world;   /* the result can change while the agent's and the world's values do not */
    bool can_fail;      /* a simulation may find no way, in it or because of what it changes */
    uint64_t hash;      /* of the nodes and their actions, for comparing two brains */
} SimulatedBody;

typedef struct Model {
    const char *name;
    Site site;
    const Symbol *symbol;
    size_t own_count; /* the declared parameters; one for each role follows them */
    size_t local_count;
    const Expr **locals;
    RoleSet roles;
    const Expr *needs; /* all of them; may be NULL */
    Stages order;      /* those that are written with `then` */
    VECTOR(ModelEffect) effects;
    const Expr *cost, *at, *brings; /* may be NULL */
    uint32_t action;                /* its index among the brain's */
    Stages subgoal;                 /* of `expands achieve(...)` */
    /* Of any other `expands`. The root is one of the action's nodes, in any tree
     * or in none. So the memory of its nodes must not be read. */
    const SimulatedBody *body;
    Variables vars; /* those that its clauses read or write */
} Model;

typedef struct Travel {
    const Symbol *symbol;
    double reach;
    const Expr *cost;   /* per unit of distance */
    const Expr *around; /* may be NULL */
    Variables vars;     /* those that its clauses read */
} Travel;

#endif
