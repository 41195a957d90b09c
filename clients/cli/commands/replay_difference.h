/* Compares what two brains decided in the same tick. */
#ifndef THICKET_CLI_REPLAY_DIFFERENCE_H
#define THICKET_CLI_REPLAY_DIFFERENCE_H

#include <thicket/data.h>

/* If any agent's commands or claims differ, prints both sides of the one with the lowest id, and
 * returns true. Errors and rejected values are not decisions, and don't count. */
bool print_difference(uint64_t tick, const thk_tick_output *recorded,
                      const thk_tick_output *edited);

#endif
