/* What the nodes that count time share. */
#ifndef THICKET_TREE_TIMER_H
#define THICKET_TREE_TIMER_H

#include "tree/node.h"

/* Sets each lane's deadline to `duration` from now. Returns the lanes for which that had a value.
 */
static inline Lanes timer_start(Tick *tick, const Expr *duration, Cell *deadlines, Lanes lanes) {
    if (duration->kind == EXPR_CONSTANT) {
        Time deadline = tick->now + time_from_seconds(duration->constant->f);
        FOR_EACH_LANE (lane, lanes) deadlines[lane].i = deadline;
        return lanes;
    }
    Cell room[LANE_COUNT];
    Values seconds = expr_eval(tick, duration, lanes, room);
    FOR_EACH_LANE (lane, seconds.valid)
        deadlines[lane].i = tick->now + time_from_seconds(seconds.cells[lane].f);
    return seconds.valid;
}

static inline Lanes timer_due(const Tick *tick, const Cell *deadlines, Lanes lanes) {
    Lanes due = 0;
    Time now = tick->now;
    FOR_EACH_LANE (lane, lanes) due |= (Lanes)(deadlines[lane].i <= now) << lane;
    return due;
}

#endif
