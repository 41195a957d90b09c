/* The nodes for the actions and events that a brain declares. */
#ifndef THICKET_TREE_ACTION_H
#define THICKET_TREE_ACTION_H

#include "tree/node.h"

/* An action node's `data`. */
typedef struct {
    uint32_t index; /* among the brain's actions */
    uint32_t parameter_count;
} Action;

enum { ACTION_ANSWERED, ACTION_SUCCEEDED };

extern const NodeType action_node, event_node;

/* Notes the game's result, which the node gives when it is next ticked. */
static inline void action_answer(Block *block, const Node *node, unsigned lane, bool succeeded) {
    Lanes *flags = &block->words[node->word + 1];
    flags[ACTION_ANSWERED] |= lane_bit(lane);
    flags[ACTION_SUCCEEDED] |= (Lanes)succeeded << lane;
}

/* 0 unless `node` is an action that is waiting for the game. */
uint64_t action_open_ticket(const Tick *tick, const Node *node, unsigned lane);

#endif
