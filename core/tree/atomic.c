/* `atomic`. An agent that begins a think with an open action under one is *pinned*: the nodes above
 * that `atomic` decide nothing, and only pass the tick down to it. Those that run several children
 * at once do carry on, so that the others aren't frozen; if one of them, or the `atomic` itself,
 * ends while it is pinned, it gives that status in the first think after. */
#include "lang/building.h"
#include "tree/action.h"
#include "tree/library.h"

enum { PINNED, ENDED, SUCCEEDED };

Lanes pins_place(Tick *tick, const Tree *tree, Lanes lanes) {
    for (size_t i = 0; i < tree->atomics.count; i++) {
        Lanes pinned = actions_open(tick, tree->atomics.items[i], lanes);
        for (const Node *node = tree->atomics.items[i]; pinned && node; node = node->parent)
            tick->words[node->pin_word + PINNED] |= pinned;
    }
    return tick->words[tree->root->pin_word + PINNED];
}

void pins_clear(Tick *tick, const Tree *tree) {
    for (size_t i = 0; i < tree->atomics.count; i++) {
        for (const Node *node = tree->atomics.items[i];
             node && tick->words[node->pin_word + PINNED]; node = node->parent)
            tick->words[node->pin_word + PINNED] = 0;
    }
}

static Lanes pinned_at(const Tick *tick, const Node *node) {
    return node->pin_word ? tick->words[node->pin_word + PINNED] & running(tick, node) : 0;
}

Outcome pins_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *words = &tick->words[node->pin_word];
    words[ENDED] &= running(tick, node);
    Lanes pinned = lanes & pinned_at(tick, node), ended = lanes & words[ENDED];
    bool carries_on =
        node->type == atomic_node || (node->type->is_concurrent && !is_plugin_node(node));
    Lanes passing = carries_on ? pinned & ended : pinned, own = lanes & ~(passing | ended);
    for (const Node *child = node->first; child && passing; child = child->next)
        node_tick(tick, child, passing & pinned_at(tick, child));
    /* An error is held off by nothing, and this node may count on its own tick to tidy up. */
    if (passing & tick->error) node_interrupt_running(tick, node, passing & tick->error);

    Outcome outcome = own ? node->type->tick(tick, node, own) : (Outcome){0, 0};
    Lanes ending = own & pinned & ~(outcome.running | tick->error);
    for (const Node *child = node->first; child && ending; child = child->next)
        node_interrupt(tick, child, ending & ~pinned_at(tick, child));
    outcome.success |= ended & words[SUCCEEDED];
    words[ENDED] = (words[ENDED] & ~(ended & ~pinned)) | ending;
    words[SUCCEEDED] = (words[SUCCEEDED] & ~ending) | (outcome.success & ending);
    return (Outcome){outcome.success & ~pinned, outcome.running | pinned};
}

static bool atomic_link(Building *building) {
    building->node->gives = building->node->first->gives;
    return true;
}

const NodeType atomic_nodes[] = {
    {"atomic",
     "Holds off every interruption from above until its running action has its result. Signals "
     "wait too, and what "
     "runs beside it carries on. Only an error, a new tree, a removal or a `resync` cuts in.",
     "when(not night) { atomic { shoot } }", node_tick_body, CHILDREN_BODY, .hears_results = true,
     .link = atomic_link},
    {0}};

const NodeType *const atomic_node = &atomic_nodes[0];
