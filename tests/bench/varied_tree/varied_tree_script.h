/* The varied-tree workload: a large tree in which no subtree repeats. */
#ifndef THICKET_BENCH_VARIED_TREE_SCRIPT_H
#define THICKET_BENCH_VARIED_TREE_SCRIPT_H

#include "load/script.h"

extern const Script varied_tree_script;

#endif
