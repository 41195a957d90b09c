/* Finds the actions that are waiting for the game. */
#include "eval/action_state.h"

static Lanes actions_running(const Tick *tick, const Node *node, Lanes lanes, bool are_answered) {
    lanes &= running(tick, node);
    if (node->type->has_ticket)
        return lanes & (are_answered ? *node_flag(tick, node, ACTION_ANSWERED)
                                     : ~*node_flag(tick, node, ACTION_ANSWERED));
    Lanes found = 0;
    for (const Node *child = node->first; child && lanes; child = child->next)
        found |= actions_running(tick, child, lanes, are_answered);
    return found;
}

Lanes actions_open(const Tick *tick, const Node *node, Lanes lanes) {
    return actions_running(tick, node, lanes, false);
}

Lanes actions_answered(const Tick *tick, const Node *node, Lanes lanes) {
    return actions_running(tick, node, lanes, true);
}

uint64_t action_open_ticket(const Tick *tick, const Node *node, unsigned lane) {
    bool is_open = node->type->has_ticket && actions_open(tick, node, lane_bit(lane));
    return is_open ? tick_cells(tick, node->ticket_cell)[lane].bits : 0;
}
