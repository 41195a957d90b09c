/* The nodes for the actions and events that a brain declares. */
#ifndef THICKET_EVAL_ACTION_STATE_H
#define THICKET_EVAL_ACTION_STATE_H

#include "eval/life_cycle.h"
#include "program/action.h"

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
