/* A PDDL problem with every reachable action spelled out. */
#ifndef THICKET_CLI_STRIPS_H
#define THICKET_CLI_STRIPS_H

#include "pddl/pddl.h"
#include <containers/arena.h>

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

typedef struct {
    const char *name;
    StripsLiterals needs, effects; /* no fact has two effects */
    double cost;
} StripsAction;

typedef struct {
    StripsFact *facts;
    StripsAction *actions;
    uint32_t fact_count, action_count;
    StripsLiterals goal;
    Arena arena; /* holds the facts, the actions and the goal */
} StripsTask;

/* On success the caller frees `task`. */
bool strips_from_pddl(const thk_source *domain, const thk_source *problem, StripsTask *task,
                      PddlError *error);
void strips_free(StripsTask *task);

/* Write the task as brain source, and its goal as an expression. The caller frees each text. */
char *strips_source(const StripsTask *task);
char *strips_goal(const StripsTask *task);

#endif
