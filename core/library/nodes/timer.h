/* In a reload, a changed constant duration applies to the timers that are under way. */
#ifndef THICKET_LIBRARY_NODES_TIMER_H
#define THICKET_LIBRARY_NODES_TIMER_H

#include "library/nodes/ticks/deadlines.h"
#include "reload/tree_edit.h"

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
