/* Prints what passes between a game and Thicket, in lines that begin with `time`. */
#ifndef THICKET_EXAMPLES_TRACE_H
#define THICKET_EXAMPLES_TRACE_H

#include <thicket/data.h>

/* Prints the results that have a value or a reason, the signals and the claims. Entities and plain
 * results are left out, because there are too many. */
void trace_request(const char *time, const thk_tick_input *input);

/* A ticket of 0 is left out. `arguments` has one for each of the action's parameters. */
void trace_command(const char *time, uint64_t agent, const char *verb, uint64_t ticket,
                   const thk_action *action, const thk_value *arguments);

/* The agents' claims that began or ended. */
void trace_claims(const char *time, const thk_tick_output *output);

#endif
