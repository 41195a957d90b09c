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

Lanes lanes_about_to_succeed(const Tick *tick, const Node *node, Lanes lanes) {
    Lanes noted = lanes & (notes_find(tick->cursor.block, node->id, NOTE_SUCCESS) |
                           notes_find(tick->cursor.block, node->id, NOTE_JOB_DONE));
    lanes &= running(tick, node);
    if (!lanes || node->type->has_ticket)
        return noted | (lanes ? lanes & *node_flag(tick, node, ACTION_SUCCEEDED) : 0);
    const Lanes *pins = &tick->cursor.words[node->pin_word];
    Lanes latched = node->pin_word ? lanes & pins[PIN_ENDED] & pins[PIN_SUCCEEDED] : 0, done = 0;
    if (node->type->pending_end)
        latched |= lanes & node->type->pending_end(tick, node, (Ending){0}).success;
    bool is_sequence = node->type->is_sequential;
    for (const Node *child = node->first; child && (is_sequence || node->type->passes_success);
         child = child->next) {
        if (is_sequence && ((child->gives & MAY_RUN) || !(child->gives & MAY_SUCCEED))) done = 0;
        done |= lanes_about_to_succeed(tick, child, lanes);
    }
    return noted | latched | done;
}

size_t actions_count_open(const Tick *tick, const Node *node, Lanes lanes) {
    lanes &= running(tick, node);
    if (node->type->has_ticket) return count_lanes(actions_open(tick, node, lanes));
    size_t count = 0;
    for (const Node *child = node->first; child && lanes; child = child->next)
        count += actions_count_open(tick, child, lanes);
    return count;
}
