#include "orders.h"

#include <stdio.h>

#include "trace.h"

/* A closed order stays in the list, without its action, until orders_run sweeps it out. */
static Order *order_at(const Orders *orders, size_t index) {
    return (Order *)orders->open.d + index;
}

void orders_init(Orders *orders, const Action *actions) {
    static const UT_icd order = {.sz = sizeof(Order)};
    orders->actions = actions;
    utarray_init(&orders->open, &order);
}

void orders_free(Orders *orders) { utarray_done(&orders->open); }

/* ---- Commands from Thicket ---- */

static Argument copy_argument(thk_value value) {
    Argument argument = {0};
    if (value.kind == THK_UINT) argument.entity = value.as.uint;
    if (value.kind == THK_BOOL) argument.number = value.as.boolean;
    else thk_to_float(value, &argument.number);
    if (value.kind == THK_TEXT)
        snprintf(argument.text, sizeof argument.text, "%.*s", (int)value.count, value.as.text);
    if (value.kind == THK_ARRAY && value.count >= 2) {
        thk_to_float(thk_item(value, 0), &argument.x);
        thk_to_float(thk_item(value, 1), &argument.y);
    }
    return argument;
}

/* NULL if it is closed. */
static Order *find_order(const Orders *orders, uint64_t ticket) {
    for (size_t i = 0; i < utarray_len(&orders->open); i++) {
        Order *order = order_at(orders, i);
        if (order->ticket == ticket && order->action) return order;
    }
    return NULL;
}

static void cancel(Orders *orders, uint64_t ticket, const char *trace) {
    Order *order = find_order(orders, ticket);
    if (!order) return;
    const thk_action named = {.name = thk_string(order->action->name)};
    if (trace) trace_command(trace, order->agent, "cancel", ticket, &named, NULL);
    order->action = NULL;
}

static const Action *find_action(const Orders *orders, thk_value name) {
    for (const Action *action = orders->actions; action->name; action++) {
        if (thk_is_text(name, action->name)) return action;
    }
    return NULL;
}

/* An amendment is a start under a ticket that is open already. */
static bool accept_starts(Orders *orders, const thk_tick_output *output, const thk_starts *starts,
                          const char *trace, thk_error *error) {
    const bool amends = starts == &output->amend;
    for (size_t i = 0, argument = 0; i < starts->count; i++) {
        const thk_action *declared = &output->actions[starts->action[i]];
        Order order = {starts->agent[i], starts->ticket[i], find_action(orders, declared->name),
                       .age = 0};
        if (!order.action ||
            declared->parameter_count > sizeof order.arguments / sizeof(Argument)) {
            error->status = THK_NOT_FOUND;
            snprintf(error->message, sizeof error->message, "the game cannot carry out '%.*s'",
                     (int)declared->name.count, declared->name.as.text);
            return false;
        }
        const thk_value *values = declared->parameter_count ? &starts->arguments[argument] : NULL;
        argument += declared->parameter_count;
        for (uint32_t k = 0; k < declared->parameter_count; k++)
            order.arguments[k] = copy_argument(values[k]);
        const char *verb = amends ? "amend" : order.ticket ? "start" : "event";
        if (trace) trace_command(trace, order.agent, verb, order.ticket, declared, values);
        Order *amended = amends ? find_order(orders, order.ticket) : NULL;
        if (amended) memcpy(amended->arguments, order.arguments, sizeof order.arguments);
        if (!amends) utarray_push_back(&orders->open, &order);
    }
    return true;
}

bool orders_accept(Orders *orders, const thk_tick_output *output, const char *trace,
                   thk_error *error) {
    for (size_t i = 0; i < output->cancel.count; i++)
        cancel(orders, output->cancel.ticket[i], trace);
    return accept_starts(orders, output, &output->start, trace, error) &&
           accept_starts(orders, output, &output->amend, trace, error);
}

/* ---- The game's side ---- */

void orders_run(Orders *orders, void *game, Snapshot *snapshot) {
    for (size_t i = 0; i < utarray_len(&orders->open); i++) {
        Order *order = order_at(orders, i);
        if (!order->action) continue;
        orders->detail = thk_nil();
        Progress progress = order->action->run(game, order);
        order->age++;
        if (progress == RUNNING && order->ticket) continue;
        order->action = NULL;
        if (order->ticket)
            snapshot_result(snapshot, order->ticket, progress == SUCCEEDED, orders->detail);
    }
    unsigned kept = 0;
    for (size_t i = 0; i < utarray_len(&orders->open); i++) {
        if (order_at(orders, i)->action) *order_at(orders, kept++) = *order_at(orders, i);
    }
    utarray_resize(&orders->open, kept);
}

Progress orders_succeed_with(Orders *orders, thk_value value) {
    orders->detail = value;
    return SUCCEEDED;
}

Progress orders_fail_with(Orders *orders, const char *reason) {
    orders->detail = thk_string(reason);
    return FAILED;
}

void orders_forget(Orders *orders, uint64_t agent) {
    for (size_t i = 0; i < utarray_len(&orders->open); i++) {
        if (order_at(orders, i)->agent == agent) order_at(orders, i)->action = NULL;
    }
}

const char *orders_current_action(const Orders *orders, uint64_t agent) {
    for (size_t i = utarray_len(&orders->open); i-- > 0;) {
        const Order *order = order_at(orders, i);
        if (order->agent == agent && order->action) return order->action->name;
    }
    return "";
}
