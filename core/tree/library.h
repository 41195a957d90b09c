/* The built-in nodes, a table per family. Each ends with an entry that has no signature. */
#ifndef THICKET_TREE_LIBRARY_H
#define THICKET_TREE_LIBRARY_H

#include "lang/compiler.h"
#include "tree/node.h"

extern const NodeType leaf_nodes[], reset_nodes[], ordered_nodes[], concurrent_nodes[],
    chooser_nodes[], branch_nodes[], machine_nodes[], status_nodes[], guard_nodes[], timer_nodes[],
    counter_nodes[], scan_nodes[], task_nodes[], atomic_nodes[], signal_nodes[], queue_nodes[],
    claim_nodes[], achieve_nodes[];

/* The entries that other code makes nodes of, or looks for. */
extern const NodeType *const sequence_node;
extern const NodeType *const reactive_sequence_node;
extern const NodeType *const selector_node;
extern const NodeType *const parallel_node;
extern const NodeType *const if_node;
extern const NodeType *const atomic_node;
/* A use of a tree. Its first cells hold the arguments that are read on entry. */
extern const NodeType call_node;

/* Whether it only changes its child's status. */
bool maps_status(const Node *node);
/* Whether it leaves its child alone until some time has passed. */
bool delays_child(const Node *node);
bool parallel_is_reactive(const Node *node);
bool is_utility(const Node *node);
/* The time until which its nth option is not scored, after a failure; 0 if there is none. */
int64_t utility_left_out_until(const Tick *tick, const Node *node, uint32_t nth, unsigned lane);
bool is_achieve(const Node *node);
/* Its plan, or why it has none; nil if it is neither running nor has failed. */
thk_value achieve_describe(Tick *tick, const Node *node, unsigned lane);
bool is_claim(const Node *node);
/* For all of the block's agents: these end the node's claims on entities that have been removed. */
void claim_release_removed(Tick *tick, const Node *node);
void achieve_release_removed(Tick *tick, const Node *node);
bool is_plugin_node(const Node *node);
/* At or under `node`. */
bool has_plugin_node(const Node *node);

/* ---- atomic.c ---- */

/* From a node's `pin_word` on. The first two are clear between ticks. */
enum { PIN_HELD, PIN_TICKED, PIN_ENDED, PIN_SUCCEEDED, PIN_WORDS };

/* Marks the nodes above each `atomic` that has an open action, and returns those lanes. */
Lanes pins_place(Tick *tick, const Tree *tree, Lanes lanes);
/* Before anything above can interrupt it, each `atomic` acts on the result that it awaited. */
void atomics_take_results(Tick *tick, const Tree *tree, Lanes lanes);
void pins_clear(Tick *tick, const Tree *tree);
/* Whether the engine could have left the node's pin words so, between two ticks. */
bool pins_are_sound(const Tick *tick, const Node *node);
/* Takes the place of the tick of a node that has a `pin_word`. */
Outcome pins_tick(Tick *tick, const Node *node, Lanes lanes);

/* ---- reset.c ---- */

/* Finds the targets of each `reset` in a tree that has been laid out. */
void resets_resolve(Compiler *compiler, const Node *root);
/* A tree that is meant as a subtree may name what only its users have, so this waits for all. */
void resets_report_unresolved(Compiler *compiler);

#endif
