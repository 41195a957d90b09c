/* `atomic`. An agent that begins a think with an open action under one is *pinned*: the nodes above
 * that `atomic` decide nothing, and only pass the tick down to it. Those that run several children
 * at once do carry on, so that the others aren't frozen; if one of them, or the `atomic` itself,
 * ends while it is pinned, it gives that status in the first think after. */
#include "lang/building.h"
#include "tree/action.h"
#include "tree/library.h"

Lanes pins_place(Tick *tick, const Tree *tree, Lanes lanes) {
    for (size_t i = 0; i < tree->atomics.count; i++) {
        Lanes pinned = actions_open(tick, tree->atomics.items[i], lanes);
        for (const Node *node = tree->atomics.items[i]; pinned && node; node = node->parent)
            tick->words[node->pin_word + PIN_HELD] |= pinned;
    }
    return tick->words[tree->root->pin_word + PIN_HELD];
}

void atomics_take_results(Tick *tick, const Tree *tree, Lanes lanes) {
    for (size_t i = 0; i < tree->atomics.count; i++) {
        const Node *node = tree->atomics.items[i];
        Lanes *words = &tick->words[node->pin_word],
              due = actions_answered(tick, node, lanes & ~tick->error);
        if (!due) continue;
        Outcome outcome = node_tick_body(tick, node, due);
        words[PIN_TICKED] |= outcome.running;
        words[PIN_ENDED] = (words[PIN_ENDED] & ~due) | (due & ~outcome.running);
        words[PIN_SUCCEEDED] = (words[PIN_SUCCEEDED] & ~due) | outcome.success;
    }
    node_interrupt(tick, tree->root, lanes & tick->error);
}

void pins_clear(Tick *tick, const Tree *tree) {
    for (size_t i = 0; i < tree->atomics.count; i++) {
        tick->words[tree->atomics.items[i]->pin_word + PIN_TICKED] = 0;
        for (const Node *node = tree->atomics.items[i];
             node && tick->words[node->pin_word + PIN_HELD]; node = node->parent)
            tick->words[node->pin_word + PIN_HELD] = 0;
    }
}

static Lanes pinned_at(const Tick *tick, const Node *node) {
    return node->pin_word ? tick->words[node->pin_word + PIN_HELD] & running(tick, node) : 0;
}

/* Whether it is ticked while it is pinned, and so can end meanwhile. */
static bool carries_on(const Node *node) {
    return node->type == atomic_node || (node->type->is_concurrent && !is_plugin_node(node));
}

bool pins_are_sound(const Tick *tick, const Node *node) {
    return !node->pin_word || carries_on(node) || !tick->words[node->pin_word + PIN_ENDED];
}

Outcome pins_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *words = &tick->words[node->pin_word];
    words[PIN_ENDED] &= running(tick, node);
    words[PIN_TICKED] &= running(tick, node);
    Lanes pinned = lanes & pinned_at(tick, node), ended = lanes & words[PIN_ENDED];
    /* An `atomic` begins nothing while another holds the agent, or between them they might never
     * let go. */
    Lanes agents_held = tick->words[tick->block->tree->root->pin_word + PIN_HELD];
    Lanes resting = node->type == atomic_node
                        ? lanes & ~(pinned | ended) & (agents_held | words[PIN_TICKED])
                        : 0;
    words[PIN_TICKED] &= ~lanes;
    Lanes passing = carries_on(node) ? pinned & ended : pinned,
          own = lanes & ~(passing | ended | resting);
    for (const Node *child = node->first; child && passing; child = child->next)
        node_tick(tick, child, passing & pinned_at(tick, child));

    Outcome outcome = own ? node->type->tick(tick, node, own) : (Outcome){0, 0};
    Lanes ending = own & pinned & ~(outcome.running | tick->error);
    for (const Node *child = node->first; child && ending; child = child->next)
        node_interrupt(tick, child, ending & ~pinned_at(tick, child));
    outcome.success |= ended & words[PIN_SUCCEEDED];
    words[PIN_ENDED] = (words[PIN_ENDED] & ~(ended & ~pinned)) | ending;
    words[PIN_SUCCEEDED] = (words[PIN_SUCCEEDED] & ~ending) | (outcome.success & ending);
    return (Outcome){outcome.success & ~pinned, outcome.running | pinned | resting};
}

const NodeType atomic_nodes[] = {
    {"atomic",
     "Holds off every interruption from above until its running action has its result, and then "
     "goes on to whatever ends at once before it gives way. Signals wait too. What runs beside it "
     "carries on, but for another `atomic`, which begins nothing meanwhile. Only an error, a new "
     "tree, a removal or a `resync` cuts in.",
     "when(not night) { atomic { shoot } }", node_tick_body, CHILDREN_BODY, .passes_success = true,
     .link = building_give_as_child},
    {0}};

const NodeType *const atomic_node = &atomic_nodes[0];
