/* Deadlines in node memory, for the nodes that count game time. */
#ifndef THICKET_LIBRARY_NODES_TIMER_H
#define THICKET_LIBRARY_NODES_TIMER_H

#include "eval/life_cycle.h"
#include "reload/tree_edit.h"
#include "state/dependencies.h"

/* Sets each lane's cell to `from` plus the duration. Returns the lanes for which the duration had a
 * value. */
static inline Lanes timer_set_from(Tick *tick, const Expr *duration, Time from, Cell *times,
                                   Lanes lanes) {
    if (!lanes) return 0;
    if (duration->kind == EXPR_CONSTANT) {
        Time time = from + time_from_seconds(duration->constant->f);
        FOR_EACH_LANE (lane, lanes) times[lane].i = time;
        return lanes;
    }
    Cell buffer[LANE_COUNT];
    Values seconds = expr_eval(tick, duration, lanes, buffer);
    FOR_EACH_LANE (lane, seconds.valid)
        times[lane].i = from + time_from_seconds(seconds.cells[lane].f);
    return seconds.valid;
}

static inline Lanes timer_start(Tick *tick, const Expr *duration, Cell *deadlines, Lanes lanes) {
    return timer_set_from(tick, duration, tick->now, deadlines, lanes);
}

static inline Lanes timer_due(const Tick *tick, const Cell *deadlines, Lanes lanes) {
    Lanes due = 0;
    Time now = tick->now;
    depend_on_deadlines(tick, deadlines, lanes);
    FOR_EACH_LANE (lane, lanes) due |= (Lanes)(deadlines[lane].i <= now) << lane;
    return due;
}

/* ---- In a reload, a changed constant duration applies to the timers that are under way. ---- */

/* How much longer the duration has become. It is 0 unless both versions are constants. A duration
 * that is NULL counts as a constant 0. */
static inline Time timer_change(const NodeEdit *edit, const Expr *from, const Expr *to) {
    if (edit->brain->has_first_rules || (from && from->kind != EXPR_CONSTANT) ||
        (to && to->kind != EXPR_CONSTANT))
        return 0;
    return (to ? time_from_seconds(to->constant->f) : 0) -
           (from ? time_from_seconds(from->constant->f) : 0);
}

static inline Time timer_argument_change(const NodeEdit *edit, size_t parameter) {
    return timer_change(edit, edit->from->arguments[parameter], edit->to->arguments[parameter]);
}

/* Moves the deadlines that have not come yet. */
static inline void timer_shift(const Tick *tick, Cell *deadlines, Lanes lanes, Time change) {
    FOR_EACH_LANE (lane, lanes & ~timer_due(tick, deadlines, lanes)) {
        Time room = 3 * CENTURY - deadlines[lane].i,
             moved = deadlines[lane].i + (change < room ? change : room);
        deadlines[lane].i = moved > 0 ? moved : 0;
    }
}

#endif
