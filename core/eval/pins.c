/* Implements `atomic`. An agent is "pinned" if it begins a think with an open action under an
 * `atomic`. The nodes above that `atomic` then decide nothing, and only pass the tick down. For
 * example, in `when(hp > 50) { atomic { shoot } }`, the condition is not tested while `shoot` is
 * open.
 *
 * Nodes that run several children at once are an exception. They still run, so that their other
 * children do not stop. If such a node or the `atomic` ends while the agent is pinned, the node
 * returns its status in the first think in which it is no longer pinned. */
#include "eval/pins.h"
#include "eval/action_state.h"

Lanes pins_set(Tick *tick, const Tree *tree, Lanes lanes) {
    for (size_t i = 0; i < tree->pinning_nodes.count; i++) {
        Lanes pinned = actions_open(tick, tree->pinning_nodes.items[i], lanes);
        for (const Node *node = tree->pinning_nodes.items[i]; pinned && node; node = node->parent)
            tick->cursor.words[node->pin_word + PIN_HELD] |= pinned;
    }
    return tick->cursor.words[tree->root->pin_word + PIN_HELD];
}

void atomics_take_results(Tick *tick, const Tree *tree, Lanes lanes) {
    for (size_t i = 0; i < tree->pinning_nodes.count; i++) {
        const Node *node = tree->pinning_nodes.items[i];
        Lanes *words = &tick->cursor.words[node->pin_word],
              due = actions_answered(tick, node, lanes & ~tick->errors.lanes);
        if (!due) continue;
        Outcome outcome = node_tick_body(tick, node, due);
        words[PIN_TICKED] |= outcome.running;
        words[PIN_ENDED] = (words[PIN_ENDED] & ~due) | (due & ~outcome.running);
        words[PIN_SUCCEEDED] = (words[PIN_SUCCEEDED] & ~due) | outcome.success;
    }
    node_interrupt(tick, tree->root, lanes & tick->errors.lanes);
}

void pins_clear(Tick *tick, const Tree *tree) {
    for (size_t i = 0; i < tree->pinning_nodes.count; i++) {
        tick->cursor.words[tree->pinning_nodes.items[i]->pin_word + PIN_TICKED] = 0;
        for (const Node *node = tree->pinning_nodes.items[i];
             node && tick->cursor.words[node->pin_word + PIN_HELD]; node = node->parent)
            tick->cursor.words[node->pin_word + PIN_HELD] = 0;
    }
}

static Lanes pinned_at(const Tick *tick, const Node *node) {
    return node->pin_word ? tick->cursor.words[node->pin_word + PIN_HELD] & running(tick, node) : 0;
}

/* Whether the node's own tick runs while the agent is pinned. Only such a node can end during that
 * time. */
static bool runs_while_pinned(const Node *node) {
    return node->type->pins || (node->type->is_concurrent && !node->type->is_opaque);
}

bool pins_are_sound(const Tick *tick, const Node *node) {
    return !node->pin_word || runs_while_pinned(node) ||
           !tick->cursor.words[node->pin_word + PIN_ENDED];
}

Outcome pins_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *words = &tick->cursor.words[node->pin_word];
    words[PIN_ENDED] &= ~entering(tick, node, lanes);
    words[PIN_TICKED] &= ~entering(tick, node, lanes);
    Lanes pinned = lanes & pinned_at(tick, node), ended = lanes & words[PIN_ENDED];
    /* An `atomic` starts nothing while another `atomic` pins the agent. Otherwise the two could
     * take turns and keep the agent pinned for ever. */
    Lanes agents_held = tick->cursor.words[tick->cursor.block->tree->root->pin_word + PIN_HELD];
    Lanes resting =
        node->type->pins ? lanes & ~(pinned | ended) & (agents_held | words[PIN_TICKED]) : 0;
    words[PIN_TICKED] &= ~lanes;
    Lanes passing = runs_while_pinned(node) ? pinned & ended : pinned,
          own = lanes & ~(passing | ended | resting);
    for (const Node *child = node->first; child && passing; child = child->next)
        node_tick(tick, child, passing & pinned_at(tick, child));

    Outcome outcome = own ? node->type->tick(tick, node, own) : (Outcome){0, 0};
    Lanes ending = own & pinned & ~(outcome.running | tick->errors.lanes);
    for (const Node *child = node->first; child && ending; child = child->next)
        node_interrupt(tick, child, ending & ~pinned_at(tick, child));
    outcome.success |= ended & words[PIN_SUCCEEDED];
    words[PIN_ENDED] = (words[PIN_ENDED] & ~(ended & ~pinned)) | ending;
    words[PIN_SUCCEEDED] = (words[PIN_SUCCEEDED] & ~ending) | (outcome.success & ending);
    return (Outcome){outcome.success & ~pinned, outcome.running | pinned | resting};
}
