/* Compares a simulation with its floor: first the engine alone, then the whole round trip. A floor
 * is the same decisions written in plain C. */
#ifndef THICKET_BENCH_COMPARISON_H
#define THICKET_BENCH_COMPARISON_H

#include "benchmarks.h"
#include "common/report.h"
#include "common/simulation.h"

#define PER_AGENT_TICK "ns/agent-tick"

/* The times are multiples of the floor. 0 is no target. */
typedef struct {
    double thinking, round_trip[WIRE_FORMS], bytes_per_agent, bytes_per_world;
    double world_round_trip_us; /* with the column reply, in memory; this one is not a multiple */
} Targets;

typedef struct {
    Simulation simulation;
    int wire_forms; /* how many to measure, from the first */
    Targets targets;
    const char *title; /* may be NULL */

    /* What `compare` measures. */
    Samples floor, thinking, applying, round_trip[WIRE_FORMS];
    Samples earlier_round_trip; /* with the column reply */
    size_t world_bytes;
} Comparison;

/* Measures and reports. Complains and returns false on an error or wrong commands. */
bool compare(const Settings *settings, Comparison *comparisons, size_t count);

#endif
