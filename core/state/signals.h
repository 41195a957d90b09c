/* Sends signals to agents, and stores each signal until its receiver thinks. */
#ifndef THICKET_STATE_SIGNALS_H
#define THICKET_STATE_SIGNALS_H

#include "state/tick.h"

/* Sends a signal from an agent. The signal arrives when the tick is settled. `arguments` has
 * MAX_WIDTH cells per parameter. Receivers that are not agents are skipped. */
void signal_send(Tick *tick, unsigned lane, const Signal *signal, const Site *site,
                 const Cell *arguments, const Cell *receivers, size_t count);
void settle_signals(thk_world *world, Tick *tick);

/* Drops the signals of agents that have just thought, except those of kept_signals.h. Settling
 * drops those in the side table. */
void signals_clear(Tick *tick, Lanes lanes);
/* Hides these lanes' signals, until the result is handed to signals_restore. */
Cell *signals_withhold(Tick *tick, Lanes lanes);
void signals_restore(Tick *tick, Lanes lanes, Cell *withheld);

/* Appends a parameter's default to its list, until the list has `count` values. */
void signal_fill_list(const Tick *tick, const Signal *signal, size_t parameter, Cell *list,
                      size_t count);
/* Call this after a restore or a reload, to find the lanes that have waiting signals. If a signal
 * lacks a parameter, a reload gives the parameter its default. Outside a reload the image is
 * damaged, and those signals are dropped. */
void signals_recount(thk_world *world, const Tick *tick, bool is_reload);

/* Counts the waiting signals of each kind, for `agent.inspect`. */
thk_value signals_describe(const thk_world *world, Arena *arena, uint32_t slot);

/* Delivers a signal to the agent in `slot`. Returns false if too many wait for it already. */
bool signal_deliver(thk_world *world, const Signal *signal, uint32_t slot, const Cell *arguments);
/* The message for an agent that signal_deliver has refused. */
const char *signal_describe_overflow(const Tick *tick, const Signal *signal, uint32_t slot);
/* Retains the objects in `arguments`, so that all receivers share one copy of each. */
void signal_hold_arguments(const Tick *tick, const Signal *signal, Cell *arguments);
void signal_release_arguments(const Tick *tick, const Signal *signal, const Cell *arguments);
#endif
