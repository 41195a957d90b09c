/* PDDL problems, planned by the `fast` search within a time limit, beside another planner. */
#ifndef THICKET_BENCH_PLAN_PEERS_H
#define THICKET_BENCH_PLAN_PEERS_H

#include "benchmarks.h"

typedef struct {
    double more_solved;   /* than the peer */
    double share_of_time; /* of the peer's, on the problems that both solve */
} PeerTargets;

/* `table` is a file in the competition's folder. Complains and returns false if a plan is wrong, or
 * if the planner says that there is no plan where the peer found one. */
bool bench_beside_peer(const Settings *settings, const char *table, PeerTargets targets);

#endif
