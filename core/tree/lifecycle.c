/* Interruption, and the clearing of node memory. */
#include "tree/node.h"

static void forget(Tick *tick, const Node *node, Lanes lanes, Lifetime lifetime) {
    for (size_t i = 0; i < node->flags.count; i++) {
        if (node->flags.items[i].lifetime == lifetime) *node_flag(tick, node, i) &= ~lanes;
    }
    for (size_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        if (cell->lifetime != lifetime || (lifetime == LIFE_RUNNING && !cell->type->is_object))
            continue;
        FOR_EACH_LANE (lane, lanes)
            value_store(&tick->world->heap, cell->type, block_value(tick->block, cell, lane),
                        cell->initial);
    }
}

void node_tidy(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_CHILD (child, node) node_interrupt(tick, child, lanes);
    if (node->has_running_memory) forget(tick, node, lanes, LIFE_RUNNING);
}

void node_interrupt_running(Tick *tick, const Node *node, Lanes lanes) {
    tick->words[node->word] &= ~lanes;
    FOR_EACH_CHILD (child, node) node_interrupt(tick, child, lanes);
    if (node->type->interrupt) node->type->interrupt(tick, node, lanes);
    if (node->has_running_memory) forget(tick, node, lanes, LIFE_RUNNING);
}

static void forget_all(Tick *tick, const Node *node, Lanes lanes) {
    forget(tick, node, lanes, LIFE_RESUME);
    forget(tick, node, lanes, LIFE_KEPT);
    FOR_EACH_CHILD (child, node) forget_all(tick, child, lanes);
}

Outcome node_tick_body(Tick *tick, const Node *node, Lanes lanes) {
    return node->first ? node_tick(tick, node->first, lanes) : (Outcome){.success = lanes};
}

Outcome node_tick_watched(Tick *tick, const Node *node, Lanes lanes) {
    if (node->visit_word) tick->words[node->visit_word] |= lanes;
    /* A reset waits for the next visit, since its target may be in the middle of a tick. */
    Lanes resetting = node->reset_word ? tick->words[node->reset_word] & lanes : 0;
    if (resetting) {
        tick->words[node->reset_word] &= ~resetting;
        node_interrupt(tick, node, resetting);
        forget_all(tick, node, resetting);
    }
    return node->type->tick(tick, node, lanes);
}

void tree_tick(Tick *tick, const Tree *tree, Lanes lanes) {
    node_tick(tick, tree->root, lanes);
    tick->block->bereaved &= ~lanes;
    for (size_t i = 0; i < tree->forgetful.count; i++) {
        const Node *node = tree->forgetful.items[i];
        Lanes *visits = &tick->words[node->visit_word];
        Lanes passed_over = visits[1] & lanes & ~visits[0];
        visits[1] = (visits[1] & ~lanes) | visits[0];
        visits[0] = 0;
        if (passed_over) forget(tick, node, passed_over, LIFE_RESUME);
    }
}
