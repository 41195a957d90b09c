/* Signals on their way to agents, and while they wait for a think. */
#ifndef THICKET_STATE_SIGNALS_H
#define THICKET_STATE_SIGNALS_H

#include "state/tick.h"

/* From an agent: it arrives when the tick is settled. `arguments` has MAX_WIDTH cells per
 * parameter. Whatever in `receivers` is no agent is passed over. */
void signal_send(Tick *tick, unsigned lane, const Signal *signal, const Site *site,
                 const Cell *arguments, const Cell *receivers, size_t count);
void settle_signals(thk_world *world, Tick *tick);

/* After a think. */
void signals_clear(Tick *tick, Lanes lanes);
/* Hides these lanes' signals, until the result is handed to signals_restore. */
Cell *signals_withhold(Tick *tick, Lanes lanes);
void signals_restore(Tick *tick, Lanes lanes, Cell *withheld);

/* After a restore: finds who has signals waiting,. In a reload, a parameter that they lack gets
 * its default; otherwise the image is damaged, and they are dropped. */
void signals_recount(Tick *tick, bool is_reload);

/* How many of each kind are waiting, for `agent.inspect`. */
thk_value signals_describe(const thk_world *world, Arena *arena, uint32_t slot);

/* Returns NULL, or why the agent in `slot` cannot have it. */
const char *signal_deliver(thk_world *world, const Tick *tick, const Signal *signal, uint32_t slot,
                           const Cell *arguments);
/* So that all who get the signal share one copy of each object. */
void signal_hold_arguments(const Tick *tick, const Signal *signal, Cell *arguments);
void signal_release_arguments(const Tick *tick, const Signal *signal, const Cell *arguments);
#endif
