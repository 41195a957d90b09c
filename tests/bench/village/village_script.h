/* The large-tree workload. */
#ifndef THICKET_BENCH_VILLAGE_SCRIPT_H
#define THICKET_BENCH_VILLAGE_SCRIPT_H

#include "load/script.h"

extern const Script village_script;

#endif
