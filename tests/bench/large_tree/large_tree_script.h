/* The large-tree workload. */
#ifndef THICKET_BENCH_LARGE_TREE_SCRIPT_H
#define THICKET_BENCH_LARGE_TREE_SCRIPT_H

#include "load/script.h"

extern const Script large_tree_script;

#endif
