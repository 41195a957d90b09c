/* A PDDL problem with every reachable action spelled out. It is STRIPS, with numbers and
 * disjunctions as additions that are empty in a plain problem. */
#ifndef THICKET_CLI_STRIPS_H
#define THICKET_CLI_STRIPS_H

#include "pddl/pddl.h"
#include "pddl/sums.h"

typedef struct {
    const char *name;
    bool initially;
} StripsFact;

typedef struct {
    uint32_t fact;
    bool value;
} StripsLiteral;

typedef struct {
    StripsLiteral *items;
    uint32_t count;
} StripsLiterals;

typedef enum {
    CONDITION_ALL, /* with no parts, it is true */
    CONDITION_ANY, /* with no parts, it is false */
    CONDITION_LITERAL,
    /* These compare a sum with 0. */
    CONDITION_ZERO,
    CONDITION_NOT_ZERO,
    CONDITION_POSITIVE,
    CONDITION_NOT_NEGATIVE
} ConditionKind;

typedef VECTOR(struct StripsCondition) StripsConditions;

typedef struct StripsCondition {
    ConditionKind kind;
    StripsConditions parts;
    StripsLiteral literal;
    Sum sum;
} StripsCondition;

typedef struct {
    Fluent *fluent;
    bool adds; /* += rather than = */
    Sum value;
} StripsChange;

typedef VECTOR(StripsChange) StripsChanges;

typedef struct {
    const char *name;
    StripsLiterals needs, effects; /* no fact has two effects */
    double cost;
    const Sum *varying_cost;     /* if it is set, it replaces `cost` */
    StripsConditions conditions; /* the needs that are not literals */
    StripsChanges changes;       /* no fluent has two */
} StripsAction;

typedef struct {
    StripsFact *facts;
    StripsAction *actions;
    uint32_t fact_count, action_count;
    StripsLiterals goal;
    StripsConditions goal_conditions; /* the parts of the goal that are not literals */
    VECTOR(Fluent *) fluents;
    Arena arena; /* holds all of the above */
} StripsTask;

/* On success the caller frees `task`. */
bool strips_from_pddl(const thk_source *domain, const thk_source *problem, StripsTask *task,
                      PddlError *error);
void strips_free(StripsTask *task);

/* Write the task as brain source, and its goal as an expression. The caller frees each text. The
 * source is cut off soon after THK_MAX_LARGE_SOURCE_BYTES. */
char *strips_source(const StripsTask *task);
char *strips_goal(const StripsTask *task);

#endif
