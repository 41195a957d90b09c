/* Records what one agent did in a tick, for debuggers. In a traceable brain, each node and each
 * argument is wrapped in a recording function (a probe). Other brains have no probes, so tracing
 * costs them nothing. */
#ifndef THICKET_EVAL_TRACE_H
#define THICKET_EVAL_TRACE_H

#include "eval/life_cycle.h"

/* Puts the probes into a brain that has just been compiled. */
void trace_instrument(thk_brain *brain);

/* The next two functions require `tick->tracer`. */
void trace_begin_tick(Tick *tick);
void trace_interruption(Tick *tick, const Node *node, Lanes lanes);

/* Drops the recorded visits. The tracer keeps watching the same agent. */
void trace_forget(struct Tracer *tracer);
void trace_free(struct Tracer *tracer);

#endif
