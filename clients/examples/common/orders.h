/* Keeps track of the actions that Thicket has started, and reports their results. An order is one
 * running action, with its ticket. */
#ifndef THICKET_EXAMPLES_ORDERS_H
#define THICKET_EXAMPLES_ORDERS_H

#include <utarray.h>

#include "snapshot.h"

typedef enum { RUNNING, SUCCEEDED, FAILED } Progress;

/* A copy that outlives the reply. The action knows which member holds its parameter. */
typedef struct {
    uint64_t entity; /* 0 for none, so the games don't use that id */
    double number;
    double x, y;
    char text[48];
} Argument;

typedef struct Order Order;

/* What the game does for an action or an event of its brain. */
typedef struct {
    const char *name;
    /* Called on each tick until it gives a result or is cancelled; once for an event. */
    Progress (*run)(void *game, const Order *order);
} Action;

struct Order {
    uint64_t agent, ticket;
    const Action *action;
    int age;               /* ticks since it started */
    Argument arguments[4]; /* the `live` ones may change between ticks */
};

typedef struct {
    const Action *actions; /* ends with a zeroed entry */
    UT_array open;         /* Order, oldest first */
    thk_value detail;      /* of the result of the action that is being run */
} Orders;

void orders_init(Orders *orders, const Action *actions);
void orders_free(Orders *orders);

/* Applies a tick's cancels, starts and amendments, and prints each after `trace` unless that is
 * NULL. False, with `error`, if the brain starts something that the game doesn't have. */
bool orders_accept(Orders *orders, const thk_tick_output *output, const char *trace,
                   thk_error *error);

/* Runs every open order for one tick, and puts the results in the snapshot. */
void orders_run(Orders *orders, void *game, Snapshot *snapshot);

/* An action returns one of these to succeed with a value, or to fail with a reason. Both are
 * borrowed until the tick has been sent. */
Progress orders_succeed_with(Orders *orders, thk_value value);
Progress orders_fail_with(Orders *orders, const char *reason);

/* A removed agent's tickets close without a cancel, so the game forgets them itself. It may do so
 * from inside an action. */
void orders_forget(Orders *orders, uint64_t agent);

/* The name of the agent's newest action, or "". */
const char *orders_current_action(const Orders *orders, uint64_t agent);

#endif
