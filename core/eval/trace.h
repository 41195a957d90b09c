/* What one agent did in a tick. A traceable brain has probes in place of its nodes' code and its
 * arguments' expressions, so that other brains pay nothing. */
#ifndef THICKET_EVAL_TRACE_H
#define THICKET_EVAL_TRACE_H

#include "eval/life_cycle.h"

/* Puts the probes into a brain that has just been compiled. */
void trace_instrument(thk_brain *brain);

/* These need the tick to have a tracer. */
void trace_begin_tick(Tick *tick);
void trace_interruption(Tick *tick, const Node *node, Lanes lanes);

/* Drops the visits, and goes on watching the same agent. */
void trace_forget(struct Tracer *tracer);
void trace_free(struct Tracer *tracer);

#endif
