/* The nodes that count game time. */
#include "library/nodes/ticks/timers.h"
#include "compiler/node_builder.h"
#include "eval/pending_ends.h"
#include "library/nodes/keyed_cooldowns.h"
#include "library/nodes/tables.h"
#include "library/nodes/timer.h"
#include "library/nodes/unused_keys.h"
#include "state/cooldowns.h"

static bool prepare_duration(NodeBuilder *builder) {
    return builder_refuse_negative(builder, TIMER_DURATION);
}

static bool prepare_hold(NodeBuilder *builder) {
    if (constant_argument(builder->node, TIMER_HOLD).i)
        builder_add_flag(builder, (Slot){"held", LIFE_RESUME, NULL});
    return prepare_duration(builder);
}

static bool duration_prepare_reload(NodeEdit *edit) {
    edit->needs_apply = timer_argument_change(edit, TIMER_DURATION) != 0;
    return true;
}

static void deadline_apply_reload(Tick *tick, const NodeEdit *edit) {
    timer_shift(tick, node_cells(tick, edit->to, 0), running(tick, edit->to),
                timer_argument_change(edit, TIMER_DURATION));
}

/* A `timeout` that is put around a running child counts from the reload. */
static void timeout_adopt(Tick *tick, const Node *node, Lanes lanes, const NodeEdit *source) {
    (void)source;
    timer_start(tick, node->arguments[TIMER_DURATION], node_cells(tick, node, 0), lanes);
}

/* ---- cooldown ---- */

static void cooldown_interrupt(Tick *tick, const Node *node, Lanes lanes) {
    if (constant_argument(node, COOLDOWN_ON_INTERRUPT).i) cool_down(tick, node, lanes);
}

/* Without a key, an interruption after the end of an `atomic` starts no timer. Recordings depend on
 * that. */
static void cooldown_take_pending_end(Tick *tick, const Node *node, Lanes lanes) {
    Ending child = node_pending_end(tick, node->first, lanes,
                                    node->arguments[COOLDOWN_KEY] ? WITH_PINS : WITHOUT_PINS);
    cool_down(tick, node, child.success | child.failure);
}

static bool cooldown_prepare(NodeBuilder *builder) {
    bool reads_late = constant_argument(builder->node, COOLDOWN_ON_INTERRUPT).i;
    builder_add_cell(builder,
                     (Slot){"duration", LIFE_RUNNING, &time_type, .may_overlay = !reads_late});
    return prepare_duration(builder) &&
           (!builder->node->arguments[COOLDOWN_KEY] || keyed_cooldown_prepare(builder));
}

static void read_length(Tick *tick, const Node *node, Lanes lanes) {
    timer_set_from(tick, node->arguments[TIMER_DURATION], 0, cooldown_lengths(tick, node), lanes);
}

static void cooldown_adopt(Tick *tick, const Node *node, Lanes lanes, const NodeEdit *source) {
    if (!source) read_length(tick, node, lanes);
    if (node->arguments[COOLDOWN_KEY]) keyed_cooldown_adopt(tick, node, lanes);
}

static bool cooldown_is_ready(Tick *tick, const Node *node, unsigned lane, Cell key) {
    Cell ends[LANE_COUNT];
    ends[lane].i = node->arguments[COOLDOWN_KEY] ? cooldown_end(tick, node->data, lane, key)
                                                 : node_cells(tick, node, COOLDOWN_UNTIL)[lane].i;
    return timer_due(tick, ends, lane_bit(lane));
}

static bool cooldown_prepare_reload(NodeEdit *edit) {
    edit->needs_apply =
        timer_argument_change(edit, TIMER_DURATION) || edit->to->arguments[COOLDOWN_KEY];
    return true;
}

static void cooldown_apply_reload(Tick *tick, const NodeEdit *edit) {
    const Node *node = edit->to;
    Time change = timer_argument_change(edit, TIMER_DURATION);
    if (node->arguments[COOLDOWN_KEY]) keyed_cooldown_follow_edit(tick, edit, change);
    if (!change) return;
    timer_shift(tick, node_cells(tick, node, COOLDOWN_UNTIL), tick->cursor.block->occupied, change);
    read_length(tick, node, running(tick, node));
}

/* ---- every ---- */

/* Catching up leaves half of the think's fuel for the rest of the tree. */
Lanes every_pay_for_round(Tick *tick, const Node *node, Lanes lanes) {
    if (tick->world->has_first_rules) return 0;
    FOR_EACH_LANE (lane, lanes) {
        if (fuel_left(&tick->fuel, lane) < FUEL_PER_THINK / 2 + node->cost)
            lanes &= ~lane_bit(lane);
    }
    return tick_spend_each(tick, lanes, node->cost, &node->site);
}

static void every_restart(Tick *tick, const Node *node, Lanes lanes) {
    if (!constant_argument(node, EVERY_RESTART).i) return;
    *node_flag(tick, node, EVERY_BEGUN) &= ~lanes;
    *node_flag(tick, node, EVERY_AWAITS_FIRST) &= ~lanes;
}

/* Whether `parent` keeps running when `child` ends, and enters the child again. */
static bool enters_again(const Node *parent, const Node *child) {
    return !(parent->gives & MAY_SUCCEED)
               ? parent->type->waits || parent->type->is_concurrent
               : parent->type->is_concurrent && child->next && !node_resumes(parent);
}

/* An `every` ends with each firing, and so is not running until the next think. If the node that
 * repeats it ends in between, only that node can tell it. */
static const Node *every_watches(const Node *node) {
    if (!constant_argument(node, EVERY_RESTART).i) return NULL;
    while (node->parent && !enters_again(node->parent, node)) node = node->parent;
    return node->parent;
}

static bool every_prepare(NodeBuilder *builder) {
    Node *node = builder->node;
    if (constant_argument(node, EVERY_RESTART).i) {
        for (size_t i = 0; i < node->flags.count; i++) node->flags.items[i].lifetime = LIFE_RESUME;
        node->cells.items[0]->lifetime = LIFE_RESUME;
    }
    return builder_refuse_negative(builder, EVERY_PERIOD) &&
           builder_refuse_negative(builder, EVERY_OFFSET);
}

/* The period, if the first firing waits for it. */
static const Expr *first_period(const Node *node) {
    return constant_argument(node, EVERY_FIRE_ON_START).i ? NULL : node->arguments[EVERY_PERIOD];
}

static Time change_of_first_wait(const NodeEdit *edit) {
    return timer_argument_change(edit, EVERY_OFFSET) +
           timer_change(edit, first_period(edit->from), first_period(edit->to));
}

static bool every_prepare_reload(NodeEdit *edit) {
    edit->needs_apply = change_of_first_wait(edit) || timer_argument_change(edit, EVERY_PERIOD);
    return true;
}

static void every_apply_reload(Tick *tick, const NodeEdit *edit) {
    const Lanes *flags = node_flag(tick, edit->to, 0);
    Cell *due = node_cells(tick, edit->to, 0);
    timer_shift(tick, due, flags[EVERY_AWAITS_FIRST], change_of_first_wait(edit));
    timer_shift(tick, due, flags[EVERY_BEGUN] & ~flags[EVERY_AWAITS_FIRST],
                timer_argument_change(edit, EVERY_PERIOD));
}

#define DEADLINE                                                                                   \
    .cells = {{"until", LIFE_RUNNING, &time_type, .may_overlay = true}},                           \
    .reload.prepare = duration_prepare_reload, .reload.apply = deadline_apply_reload

const NodeType timer_nodes[] = {
    {"wait(duration: float, const hold: bool = false)",
     "Running until the duration has passed since entry, then success. With `hold` it then stays "
     "successful (RoR).",
     "wait(1.5s)", count_down_and_hold, .waits = true, DEADLINE, .prepare = prepare_hold,
     .link = builder_fail_by_arguments, .wide = &count_down_and_hold_wide,
     .simulated_as = SIMULATED_BODY},
    {"after(duration: float)", "Running until the duration has passed since entry, then its child.",
     "after(200ms) { shoot }", after_tick, CHILDREN_BODY, .passes_success = true, .is_tidy = true,
     .waits = true, DEADLINE, .prepare = prepare_duration, .delays_child = true,
     .wide = &after_tick_wide, .simulated_as = SIMULATED_BODY},
    {"timeout(duration: float, const hold: bool = false)",
     "Failure once the duration has passed since entry, which is tested before the child is "
     "ticked. With `hold` it then keeps failing (RoR).",
     "timeout(5s) { patrol }", timeout_tick, CHILDREN_BODY, .passes_success = true, .is_tidy = true,
     DEADLINE, .prepare = prepare_hold, .interrupts_child = true, .reload.adopt = timeout_adopt,
     .wide = &timeout_tick_wide, .simulated_as = SIMULATED_BODY},
    {"cooldown(duration: float, const on_interrupt: bool = false, key?: T)",
     "Failure until the duration has passed since its child last succeeded or failed (kept). With "
     "`on_interrupt`, an interruption starts it too. With a `key`, a string or an enum's member, "
     "the agent has one timer for all uses of that key.",
     "cooldown(1.5s) { shoot }", cooldown_tick, CHILDREN_BODY, .passes_success = true,
     .is_tidy = true, .cells = {{"until", LIFE_KEPT, &time_type}}, .prepare = cooldown_prepare,
     .after_trees = unused_keys_report, .interrupt = cooldown_interrupt,
     .take_pending_end = cooldown_take_pending_end, .delays_child = true,
     .reload = {cooldown_prepare_reload, .apply = cooldown_apply_reload, .adopt = cooldown_adopt},
     .wide = &cooldown_tick_wide, .simulated_as = SIMULATED_BODY, .is_ready = cooldown_is_ready},
    {"every(period: float = 1, offset: float = 0, const fire_on_start: bool = true, const catchup: "
     "bool = false, const restart: bool = false)",
     "Enters its child when due, and follows it to its end; otherwise running. It is first due "
     "`offset` after its first visit, and a period later without `fire_on_start`. On firing, the "
     "due time (kept) moves to the first point of its grid after now, or by one period with "
     "`catchup`, which fires again in the same tick if the child ends at once. With `restart`, the "
     "schedule starts again after an interruption, or after a think without a visit (RoR).",
     "every(2s, offset: random(0, 2s)) { say(\"All is well\") }", every_tick, CHILDREN_BODY,
     .passes_success = true, .is_tidy = true, .waits = true,
     .flags = {{"begun", LIFE_KEPT}, {"awaits_first", LIFE_KEPT, .first_format = 2}},
     .cells = {{"due", LIFE_KEPT, &time_type}}, .prepare = every_prepare, .delays_child = true,
     .interrupt = every_restart, .watches = every_watches, .watched_ended = every_restart,
     .reload = {every_prepare_reload, .apply = every_apply_reload}, .wide = &every_tick_wide},
    {0}};
