/* Runs guards as `thicket load` does. */
#ifndef THICKET_BENCH_LOADS_H
#define THICKET_BENCH_LOADS_H

#include "load/load.h"

/* Returns true if every world got the floor's commands, with no error and no rejected value. */
bool load_guards(const LoadSettings *settings, uint32_t agents, LoadResult *result);

#endif
