/* Signals that are declared with `keep`. They stay in the agent's lists until an `on` has handled
 * them, or their time is over. Both happen oldest first, so only the front of the lists is dropped.
 *
 * An agent's signals of one kind are numbered from 0. For example, if `dropped` is 7 and three
 * signals wait, they are 7, 8 and 9. If `handled` is then 9, the first two go when the think ends.
 */
#ifndef THICKET_STATE_KEPT_SIGNALS_H
#define THICKET_STATE_KEPT_SIGNALS_H

#include "state/tick.h"

/* Drops the signals that were handled between thinks or whose time is over, starts the time of new
 * signals, and marks the lanes that had any as `signalled`. It leaves the times of `pinned` agents
 * alone. */
void kept_signals_begin_think(Tick *tick, Lanes lanes, Lanes pinned);
/* Drops the signals that have been handled. */
void kept_signals_end_think(Tick *tick, Lanes lanes);

/* The number of the oldest signal that waits. */
static inline uint64_t kept_signals_first(const Tick *tick, const Signal *signal, unsigned lane) {
    return tick_variable_cells(tick, signal->dropped)[lane].bits;
}

/* Notes that the signals with a number below `end` have been handled. */
static inline void kept_signals_note_handled(Tick *tick, const Signal *signal, unsigned lane,
                                             uint64_t end) {
    Cell *handled = &tick_variable_cells(tick, signal->handled)[lane];
    if ((int64_t)end > handled->i) handled->bits = end;
}

#endif
