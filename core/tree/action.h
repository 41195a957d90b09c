/* The nodes for the actions and events that a brain declares. */
#ifndef THICKET_TREE_ACTION_H
#define THICKET_TREE_ACTION_H

#include "tree/node.h"

/* An action node's `data`. */
typedef struct {
    uint32_t index; /* among the brain's actions */
    uint32_t parameter_count;
    /* By parameter, and negative for one that isn't live. NULL if none is. */
    const double *tolerances;
    int into, reason;          /* which arguments these are, or -1 */
    const struct Model *model; /* NULL if it is declared without a body */
} Action;

enum { ACTION_ANSWERED, ACTION_SUCCEEDED };

extern const NodeType action_node, event_node;

/* Notes the game's result, which the node gives when it is next ticked. */
static inline void action_answer(Block *block, const Node *node, unsigned lane, bool succeeded) {
    Lanes *flags = &block->words[node->word + 1];
    flags[ACTION_ANSWERED] |= lane_bit(lane);
    flags[ACTION_SUCCEEDED] |= (Lanes)succeeded << lane;
}

/* The var that takes a success's value or a failure's reason; NULL if the tree doesn't want it. */
static inline const Variable *action_answer_var(const Node *node, bool succeeded) {
    const Action *action = node->data;
    int nth = succeeded ? action->into : action->reason;
    return nth >= 0 && node->arguments[nth] ? node->arguments[nth]->variable : NULL;
}

/* The lanes for which an action at or under `node` is waiting for the game. */
Lanes actions_open(const Tick *tick, const Node *node, Lanes lanes);
/* Likewise, for which one has its result, and has not been ticked since. */
Lanes actions_answered(const Tick *tick, const Node *node, Lanes lanes);
/* 0 unless `node` is an action that is waiting for the game. */
uint64_t action_open_ticket(const Tick *tick, const Node *node, unsigned lane);

#endif
