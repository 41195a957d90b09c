/* Deadlines in node memory, for the nodes that count game time. */
#ifndef THICKET_LIBRARY_NODES_TICKS_DEADLINES_H
#define THICKET_LIBRARY_NODES_TICKS_DEADLINES_H

#include "eval/life_cycle.h"
#include "state/dependencies.h"

/* Sets each lane's cell to `from` plus the duration. Returns the lanes for which the duration had a
 * value. */
static inline Lanes timer_set_from(Tick *tick, const Expr *duration, Time from, Cells times,
                                   Lanes lanes) {
    if (!has_any(lanes)) return NO_LANES;
    if (duration->kind == EXPR_CONSTANT) {
        Time time = from + time_from_seconds(duration->constant->f);
        FOR_EACH_LANE (lane, lanes) CELL_AT(times, lane).i = time;
        return lanes;
    }
    Cell buffer[LANE_COUNT];
    Values seconds = expr_eval(tick, duration, lanes, buffer);
    FOR_EACH_LANE (lane, seconds.valid)
        CELL_AT(times, lane).i = from + time_from_seconds(CELL_AT(seconds.cells, lane).f);
    return seconds.valid;
}

static inline Lanes timer_start(Tick *tick, const Expr *duration, Cells deadlines, Lanes lanes) {
    return timer_set_from(tick, duration, tick->now, deadlines, lanes);
}

static inline Lanes timer_due(const Tick *tick, Cells deadlines, Lanes lanes) {
    Lanes due = NO_LANES;
    Time now = tick->now;
    depend_on_deadlines(tick, deadlines, lanes);
    FOR_EACH_LANE (lane, lanes) add_lane_if(&due, lane, CELL_AT(deadlines, lane).i <= now);
    return due;
}

#endif
