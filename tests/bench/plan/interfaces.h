/* The three interfaces to the planner: the search itself, thk_planner and the daemon. Each ask_
 * function answers a query through one of them, and checks the answer. */
#ifndef THICKET_BENCH_PLAN_INTERFACES_H
#define THICKET_BENCH_PLAN_INTERFACES_H

#include <thicket/client.h>
#include <thicket/plan.h>

#include "queries.h"
#include "support/brain_files.h"

typedef struct {
    bool fast;
    PlanSearch *search;
    Arena prepared;
    thk_planner *planner;
    thk_client *client;
    const char *source; /* of the brain that is compiled here, and loaded in the daemon */
    BrainFiles files;
} Interfaces;

typedef struct {
    bool is_right; /* it has the known cost, and its plan replays */
    int64_t ns;
    double cost, work;
} Answer;

/* Compiles and loads the query's brain, unless the last query had it too. Complains on failure. */
bool interfaces_use_brain(Interfaces *interfaces, const PlanQuery *query);

Answer ask_search(Interfaces *interfaces, const PlanQuery *query);
Answer ask_planner(Interfaces *interfaces, const PlanQuery *query);
Answer ask_daemon(Interfaces *interfaces, const PlanQuery *query);

/* From the goal's text to the result. Complains on failure. */
bool plan_timed(thk_planner *planner, const thk_plan_request *request, thk_value *result,
                int64_t *ns);

/* The cost of these actions, given by name; NAN unless they are possible and reach the goal. */
double replay_names(const PlanQuery *query, const thk_value *names, size_t count);

#endif
