/* Deadlines in node memory, for the nodes that count game time. */
#ifndef THICKET_LIBRARY_NODES_TIMER_H
#define THICKET_LIBRARY_NODES_TIMER_H

#include "eval/life_cycle.h"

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
    FOR_EACH_LANE (lane, lanes) due |= (Lanes)(deadlines[lane].i <= now) << lane;
    return due;
}

#endif
