/* Planning problems with known answers, as grounded tasks. */
#ifndef THICKET_BENCH_PLAN_WORKLOADS_H
#define THICKET_BENCH_PLAN_WORKLOADS_H

#include "plan/search/search.h"

typedef struct {
    const char *name;
    GroundTask task;
    Cell *start;
    double cost;         /* of a cheapest plan; INFINITY if there is none */
    double peer_seconds; /* Fast Downward's search with LM-cut, where it is given */
} PlanQuery;

typedef VECTOR(PlanQuery) PlanQueries;

/* Both complain and return false if a file is missing or malformed. */
bool load_generated(Arena *arena, const char *path, PlanQueries *queries);
bool load_competition(Arena *arena, const char *folder, PlanQueries *queries);

#endif
