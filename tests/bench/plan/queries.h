/* Planning problems with known answers, both as grounded tasks and as brain source. */
#ifndef THICKET_BENCH_PLAN_QUERIES_H
#define THICKET_BENCH_PLAN_QUERIES_H

#include <thicket/data.h>

#include "search/search.h"

typedef struct {
    const char *name;
    GroundTask task;
    Cell *start;
    double cost;         /* of a cheapest plan; INFINITY if there is none */
    double peer_seconds; /* Fast Downward's search with LM-cut, where it is given */

    const char *source; /* queries of one domain share the pointer */
    const char *goal;
    thk_value state;
    const char **action_names; /* of the task's actions */
} PlanQuery;

typedef VECTOR(PlanQuery) PlanQueries;

/* Both complain and return false if a file is missing or malformed. */
bool load_generated(Arena *arena, const char *path, PlanQueries *queries);
bool load_competition(Arena *arena, const char *folder, PlanQueries *queries);

/* The camper of the planning guide. */
PlanQuery camper_query(Arena *arena);
/* That camper in each of the 42 states in which he is cold. */
PlanQueries cold_camper_queries(Arena *arena);
/* Campers who each have another amount of energy, so no two of them share a search. */
PlanQueries tiring_camper_queries(Arena *arena, size_t count);

#endif
