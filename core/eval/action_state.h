/* Reads and writes the state of action nodes. An action is "open" while it waits for the game's
 * result. It is "answered" from the arrival of the result until the node's next tick. */
#ifndef THICKET_EVAL_ACTION_STATE_H
#define THICKET_EVAL_ACTION_STATE_H

#include "eval/life_cycle.h"
#include "program/action.h"

/* Records the game's result. The node returns that result when it is next ticked. */
static inline void action_answer(Block *block, const Node *node, unsigned lane, bool succeeded) {
    Lanes *flags = &block->words[node->word + 1];
    flags[ACTION_ANSWERED] |= lane_bit(lane);
    flags[ACTION_SUCCEEDED] |= (Lanes)succeeded << lane;
}

/* The var that receives the value of a success, or the reason for a failure. NULL if the tree names
 * no such var. */
static inline const Variable *action_answer_var(const Node *node, bool succeeded) {
    const Action *action = node->data;
    int nth = succeeded ? action->into : action->reason;
    return nth >= 0 && node->arguments[nth] ? node->arguments[nth]->variable : NULL;
}

/* The lanes for which an action at or under `node` is waiting for the game. */
Lanes actions_open(const Tick *tick, const Node *node, Lanes lanes);
/* The number of these lanes' open tickets at or under `node`. */
size_t actions_count_open(const Tick *tick, const Node *node, Lanes lanes);
/* The lanes for which an action at or under `node` is answered. */
Lanes actions_answered(const Tick *tick, const Node *node, Lanes lanes);
/* The ticket of `node`, or 0 if `node` is not an open action. */
uint64_t action_open_ticket(const Tick *tick, const Node *node, unsigned lane);
/* The lanes for which the node has nothing left to wait for, and its last action has succeeded. */
Lanes lanes_about_to_succeed(const Tick *tick, const Node *node, Lanes lanes);

#endif
