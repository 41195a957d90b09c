/* The ticks of the nodes in ../timers.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_TIMERS_H
#define THICKET_LIBRARY_NODES_TICKS_TIMERS_H

#include "library/nodes/ticks/cooldown_parts.h"
#include "library/nodes/ticks/deadlines.h"

enum { TIMER_DURATION, TIMER_HOLD };

/* Starts the timer for the lanes that enter. Returns success for the lanes whose timer is due, and
 * running for the others. */
static Outcome count_down(Tick *tick, const Node *node, Lanes lanes) {
    Cells deadlines = node_cells(tick, node, 0);
    Lanes timing = lanes & running(tick, node);
    timing |= timer_start(tick, node->arguments[TIMER_DURATION], deadlines, lanes & ~timing);
    Lanes due = timer_due(tick, deadlines, timing);
    return (Outcome){due, timing & ~due};
}

/* Like count_down, but with `hold` the timer stays due afterwards. */
static Outcome count_down_and_hold(Tick *tick, const Node *node, Lanes lanes) {
    if (!node->flags.count) return count_down(tick, node, lanes);
    Lanes *held = node_flag(tick, node, 0);
    Outcome timer = count_down(tick, node, lanes & ~*held);
    *held |= timer.success;
    return (Outcome){lanes & *held, timer.running};
}

static Outcome after_tick(Tick *tick, const Node *node, Lanes lanes) {
    Outcome timer = count_down(tick, node, lanes);
    Outcome child = node_tick(tick, node->first, timer.success);
    return (Outcome){child.success, child.running | timer.running};
}

static Outcome timeout_tick(Tick *tick, const Node *node, Lanes lanes) {
    return node_tick_guarded(tick, node, lanes, count_down_and_hold(tick, node, lanes).running);
}

/* ---- cooldown ---- */

static Cells cooldown_lengths(const Tick *tick, const Node *node) {
    return tick_cells(tick, node->cells.items[COOLDOWN_LENGTH]->offset);
}

static void cool_down(Tick *tick, const Node *node, Lanes lanes) {
    Cells until = node_cells(tick, node, COOLDOWN_UNTIL);
    Cells lengths = cooldown_lengths(tick, node);
    FOR_EACH_LANE (lane, lanes) CELL_AT(until, lane).i = tick->now + CELL_AT(lengths, lane).i;
    if (node->arguments[COOLDOWN_KEY]) by_block(keyed_cooldown_start, tick, node, lanes);
}

static Outcome cooldown_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes open = lanes & running(tick, node);
    Lanes cool = node->arguments[COOLDOWN_KEY]
                     ? by_block(keyed_cooldown_enter, tick, node, lanes & ~open)
                     : timer_due(tick, node_cells(tick, node, COOLDOWN_UNTIL), lanes & ~open);
    open |= timer_set_from(tick, node->arguments[TIMER_DURATION], 0, cooldown_lengths(tick, node),
                           cool);
    Outcome child = node_tick(tick, node->first, open);
    cool_down(tick, node, open & ~(child.running | tick->errors.lanes));
    return child;
}

/* ---- every ---- */

enum { EVERY_PERIOD, EVERY_OFFSET, EVERY_FIRE_ON_START, EVERY_CATCHUP, EVERY_RESTART };
enum { EVERY_BEGUN, EVERY_AWAITS_FIRST };

/* Sets the first due time. Returns the lanes whose arguments had values. */
static Lanes every_begin(Tick *tick, const Node *node, Lanes lanes) {
    Cell periods[LANE_COUNT];
    Cells due = node_cells(tick, node, 0);
    lanes = timer_start(tick, node->arguments[EVERY_OFFSET], due, lanes);
    if (constant_argument(node, EVERY_FIRE_ON_START).i) return lanes;
    lanes = timer_set_from(tick, node->arguments[EVERY_PERIOD], 0, cells_in(periods), lanes);
    FOR_EACH_LANE (lane, lanes) CELL_AT(due, lane).i += periods[lane].i;
    return lanes;
}

/* Advances the due time. Returns the lanes whose arguments had values. Those that have more periods
 * to catch up are put in `behind`. */
static Lanes every_fire(Tick *tick, const Node *node, Lanes lanes, Lanes *behind) {
    Cell periods[LANE_COUNT];
    Cells due = node_cells(tick, node, 0);
    bool catches_up = constant_argument(node, EVERY_CATCHUP).i;
    lanes = timer_set_from(tick, node->arguments[EVERY_PERIOD], 0, cells_in(periods), lanes);
    *behind = NO_LANES;
    FOR_EACH_LANE (lane, lanes) {
        Time period = periods[lane].i, late = tick->now - CELL_AT(due, lane).i;
        if (!period) CELL_AT(due, lane).i = tick->now;
        else if (catches_up || late < period) CELL_AT(due, lane).i += period;
        else CELL_AT(due, lane).i += (late / period + 1) * period;
        add_lane_if(behind, lane, catches_up && period && late >= period);
    }
    return lanes;
}

/* Spends the fuel for one more firing in this think. Returns the lanes that may fire. */
BlockFunction every_pay_for_round;

/* Fires again for the lanes that are behind, as long as the child ends at once. */
static __attribute__((noinline)) Outcome every_catch_up(Tick *tick, const Node *node, Lanes behind,
                                                        Outcome child) {
    for (;;) {
        behind &= ~(child.running | tick->errors.lanes);
        Lanes fired =
            every_fire(tick, node, by_block(every_pay_for_round, tick, node, behind), &behind);
        if (!has_any(fired)) return child;
        child.success &= ~fired;
        outcome_add(&child, node_tick(tick, node->first, fired));
    }
}

static Outcome every_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *flags = node_flag(tick, node, 0), fresh = lanes & ~flags[EVERY_BEGUN];
    if (has_any(fresh)) {
        fresh = every_begin(tick, node, fresh);
        flags[EVERY_BEGUN] |= fresh;
        flags[EVERY_AWAITS_FIRST] |= fresh;
    }
    Lanes following =
              (lanes & running(tick, node->first)) | take_start_notes(tick, node->first, lanes),
          waiting = lanes & flags[EVERY_BEGUN] & ~following;
    Lanes due = timer_due(tick, node_cells(tick, node, 0), waiting), behind,
          fired = every_fire(tick, node, due, &behind);
    flags[EVERY_AWAITS_FIRST] &= ~fired;
    Outcome child = node_tick(tick, node->first, following | fired);
    if (UNLIKELY(has_any(behind))) child = every_catch_up(tick, node, behind, child);
    return (Outcome){child.success, child.running | (waiting & ~due)};
}

WIDE_TOO(count_down_and_hold);
WIDE_TOO(after_tick);
WIDE_TOO(timeout_tick);
WIDE_TOO(cooldown_tick);
WIDE_TOO(every_tick);

#endif
