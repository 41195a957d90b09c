#include "orders.h"

#include <inttypes.h>
#include <stdio.h>

/* A closed order stays in the list, without its action, until orders_run sweeps it out. */
static Order *order_at(const Orders *orders, size_t index) {
    return (Order *)orders->open.d + index;
}

void orders_init(Orders *orders, const Action *actions) {
    static const UT_icd order = {.sz = sizeof(Order)}, ticket = {.sz = sizeof(uint64_t)};
    orders->actions = actions;
    utarray_init(&orders->open, &order);
    utarray_init(&orders->succeeded, &ticket);
    utarray_init(&orders->failed, &ticket);
}

void orders_free(Orders *orders) {
    utarray_done(&orders->open);
    utarray_done(&orders->succeeded);
    utarray_done(&orders->failed);
}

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

static void trace_start(const char *trace, const Order *order, const thk_action *declared,
                        const thk_value *values) {
    printf("%s agent %" PRIu64, trace, order->agent);
    if (order->ticket) printf(" start #%" PRIu64 " %s", order->ticket, order->action->name);
    else printf(" event %s", order->action->name);
    for (uint32_t i = 0; i < declared->parameter_count; i++) {
        Argument argument = copy_argument(values[i]);
        printf(" %.*s=", (int)declared->parameters[i].count, declared->parameters[i].as.text);
        if (values[i].kind == THK_NIL) fputs("none", stdout);
        else if (values[i].kind == THK_TEXT) printf("\"%s\"", argument.text);
        else if (values[i].kind == THK_ARRAY) printf("[%g, %g]", argument.x, argument.y);
        else printf("%.15g", argument.number);
    }
    putchar('\n');
}

static void cancel(Orders *orders, uint64_t ticket, const char *trace) {
    for (size_t i = 0; i < utarray_len(&orders->open); i++) {
        Order *order = order_at(orders, i);
        if (order->ticket != ticket || !order->action) continue;
        if (trace) {
            printf("%s agent %" PRIu64 " cancel #%" PRIu64 " %s\n", trace, order->agent, ticket,
                   order->action->name);
        }
        order->action = NULL;
    }
}

static const Action *find_action(const Orders *orders, thk_value name) {
    for (const Action *action = orders->actions; action->name; action++) {
        if (thk_is_text(name, action->name)) return action;
    }
    return NULL;
}

bool orders_accept(Orders *orders, const thk_tick_output *output, const char *trace,
                   thk_error *error) {
    for (size_t i = 0; i < output->cancel.count; i++)
        cancel(orders, output->cancel.ticket[i], trace);

    const thk_starts *starts = &output->start;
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
        if (trace) trace_start(trace, &order, declared, values);
        utarray_push_back(&orders->open, &order);
    }
    return true;
}

/* ---- The game's side ---- */

void orders_run(Orders *orders, void *game) {
    utarray_clear(&orders->succeeded);
    utarray_clear(&orders->failed);
    for (size_t i = 0; i < utarray_len(&orders->open); i++) {
        Order *order = order_at(orders, i);
        if (!order->action) continue;
        Progress progress = order->action->run(game, order);
        order->age++;
        if (progress == RUNNING && order->ticket) continue;
        order->action = NULL;
        UT_array *results = progress == SUCCEEDED ? &orders->succeeded : &orders->failed;
        if (order->ticket) utarray_push_back(results, &order->ticket);
    }
    unsigned kept = 0;
    for (size_t i = 0; i < utarray_len(&orders->open); i++) {
        if (order_at(orders, i)->action) *order_at(orders, kept++) = *order_at(orders, i);
    }
    utarray_resize(&orders->open, kept);
}

static thk_value ticket_list(const UT_array *tickets) {
    return thk_packed(THK_U64, utarray_front(tickets), utarray_len(tickets));
}

void orders_fill(const Orders *orders, thk_tick_input *input) {
    input->succeeded = ticket_list(&orders->succeeded);
    input->failed = ticket_list(&orders->failed);
}

void orders_forget(Orders *orders, uint64_t agent) {
    for (size_t i = 0; i < utarray_len(&orders->open); i++) {
        if (order_at(orders, i)->agent == agent) order_at(orders, i)->action = NULL;
    }
}

const char *orders_doing(const Orders *orders, uint64_t agent) {
    for (size_t i = utarray_len(&orders->open); i-- > 0;) {
        const Order *order = order_at(orders, i);
        if (order->agent == agent && order->action) return order->action->name;
    }
    return "";
}
