/* `atomic`. An agent that begins a think with an open action under one is *pinned*: the nodes above
 * that `atomic` decide nothing, and only pass the tick down to it. Those that run several children
 * at once do carry on, so that the others aren't frozen; if one of them, or the `atomic` itself,
 * ends while it is pinned, it gives that status in the first think after. */
#include "eval/action_state.h"

Lanes pins_set(Tick *tick, const Tree *tree, Lanes lanes) {
    for (size_t i = 0; i < tree->atomics.count; i++) {
        Lanes pinned = actions_open(tick, tree->atomics.items[i], lanes);
        for (const Node *node = tree->atomics.items[i]; pinned && node; node = node->parent)
            tick->cursor.words[node->pin_word + PIN_HELD] |= pinned;
    }
    return tick->cursor.words[tree->root->pin_word + PIN_HELD];
}

void atomics_take_results(Tick *tick, const Tree *tree, Lanes lanes) {
    for (size_t i = 0; i < tree->atomics.count; i++) {
        const Node *node = tree->atomics.items[i];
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
    for (size_t i = 0; i < tree->atomics.count; i++) {
        tick->cursor.words[tree->atomics.items[i]->pin_word + PIN_TICKED] = 0;
        for (const Node *node = tree->atomics.items[i];
             node && tick->cursor.words[node->pin_word + PIN_HELD]; node = node->parent)
            tick->cursor.words[node->pin_word + PIN_HELD] = 0;
    }
}

static Lanes pinned_at(const Tick *tick, const Node *node) {
    return node->pin_word ? tick->cursor.words[node->pin_word + PIN_HELD] & running(tick, node) : 0;
}

/* Whether it is ticked while it is pinned, and so can end meanwhile. */
static bool runs_while_pinned(const Node *node) {
    return node->type->pins || (node->type->is_concurrent && !node->type->is_opaque);
}

bool pins_are_sound(const Tick *tick, const Node *node) {
    return !node->pin_word || runs_while_pinned(node) ||
           !tick->cursor.words[node->pin_word + PIN_ENDED];
}

Outcome pins_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *words = &tick->cursor.words[node->pin_word];
    words[PIN_ENDED] &= running(tick, node);
    words[PIN_TICKED] &= running(tick, node);
    Lanes pinned = lanes & pinned_at(tick, node), ended = lanes & words[PIN_ENDED];
    /* An `atomic` begins nothing while another holds the agent, or between them they might never
     * let go. */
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
