/* Many agents that all need a plan in the same tick. */
#ifndef THICKET_BENCH_PLAN_MANY_AGENTS_H
#define THICKET_BENCH_PLAN_MANY_AGENTS_H

#include "queries.h"

/* Upper bounds. 0 is no target. */
typedef struct {
    double ticks, longest_ms;
} CrowdTargets;

/* The agents take the solvable queries in turn, which must share one domain. Prints the figures;
 * complains and returns false unless every agent then carries out a cheapest plan. */
bool bench_many_agents(const char *name, const PlanQueries *queries, size_t agent_count,
                       CrowdTargets targets);

#endif
