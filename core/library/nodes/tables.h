/* The built-in nodes, a table per family. Each ends with an entry that has no signature. */
#ifndef THICKET_LIBRARY_NODES_TABLES_H
#define THICKET_LIBRARY_NODES_TABLES_H

#include "compiler/compiler.h"
#include "eval/life_cycle.h"

extern const NodeType leaf_nodes[], reset_nodes[], sequence_nodes[], concurrent_nodes[],
    chooser_nodes[], branch_nodes[], state_machine_nodes[], status_nodes[], guard_nodes[],
    timer_nodes[], counter_nodes[], list_loop_nodes[], task_nodes[], atomic_nodes[], signal_nodes[],
    defer_nodes[], exclusive_nodes[], queue_nodes[], claim_nodes[];

/* The nodes that have no name in the language. The compiler creates them: see Construct. */
extern const NodeType tree_use_node, action_node, event_node, expansion_node;
/* The functions that belong with a family of nodes. */
extern const Function claim_functions[], cooldown_functions[];

#endif
