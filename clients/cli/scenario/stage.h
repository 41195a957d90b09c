/* One scenario while it is played: the stage takes the place of the game. */
#ifndef THICKET_CLI_SCENARIO_STAGE_H
#define THICKET_CLI_SCENARIO_STAGE_H

#include <stdio.h>

#include "scenario/steps.h"

/* What an agent told the game. */
typedef struct {
    Verb verb;
    uint64_t agent, ticket;
    double time;
    const Callable *action;
    const thk_value *arguments;
} Order;

typedef VECTOR(Order) Orders;

typedef struct {
    Orders told; /* in the last `tick`, `wait` or `at` */
    Orders open; /* in the order in which they started */
    bool has_had_tree, is_removed;
} Part;

typedef struct {
    const Step *step;
    uint64_t ticket; /* of a result */
} Change;

typedef struct {
    const Suite *suite;
    const Scenario *scenario;
    const thk_source *source;
    bool traces;
    Arena arena;
    thk_world *world;
    thk_workspace *workspace;
    double tick_length;
    Part *parts; /* by id, from 1 */
    size_t actor_count;
    VECTOR(Change) changes; /* for the next tick */
} Stage;

/* ---- stage.c ---- */

/* False once it has printed why the scenario failed. */
bool stage_play(const Suite *suite, const Scenario *scenario, const thk_source *source,
                thk_workspace *workspace, bool traces);

/* ---- expect.c ---- */

bool order_matches(const Order *order, const Pattern *pattern);
/* False once it has printed the failure. */
bool stage_expect(Stage *stage, const Step *step);

/* ---- show.c: all to standard output, in the words of a scenario file ---- */

void show_text(const char *text);
void show_actor(const Stage *stage, uint64_t id);
void show_value(const Stage *stage, const thk_type *type, thk_value value);
/* One line, with its time. */
void show_order(const Stage *stage, const Order *order);
/* Reports a failure at this step, with a line that says `what` happened. Returns false. */
bool fail_step(const Stage *stage, const Step *step, const char *what);
/* Begins the report of a failure at this step. */
void show_failure(const Stage *stage, const Step *step);
/* A line for each of the agent's orders with that verb, up to a limit, or one that says so. */
void show_orders(const Stage *stage, uint64_t agent, Verb verb);

#endif
