/* Workloads in which the game sends the same tick again and again, after a first tick that creates
 * the agents. Each agent starts one action in that first tick. */
#ifndef THICKET_BENCH_STEADY_WORKLOADS_H
#define THICKET_BENCH_STEADY_WORKLOADS_H

#include "load/workload.h"

/* The later ticks are empty. The agents think once in `think_seconds`, or in every tick if that is
 * 0. */
Workload *idle_workload_create(uint32_t agents, uint32_t think_seconds);

/* Each type of creature has its own tree, field, var and signal. The ids take the types in turn. If
 * `is_mixed`, the entities are created in order of id, and otherwise type by type. */
Workload *creature_types_workload_create(uint32_t agents, uint32_t types, bool is_mixed);

#endif
