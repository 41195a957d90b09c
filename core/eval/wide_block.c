/* The calls by which a wide block reaches its nodes and its blocks. */
#include "eval/wide_block.h"

WideOutcome wide_call_by_block(WideTick *tick, const Node *node, WideLanes lanes) {
    WideOutcome all = {0};
    FOR_EACH_BLOCK(tick, lanes, {
        Outcome outcome = node->tick(block_tick, node, block_lanes);
        all.success[block] = outcome.success;
        all.running[block] = outcome.running;
    });
    return all;
}

WideOutcome wide_call_with_memory(WideTick *tick, const Node *node, WideLanes lanes) {
    if (node->visit_word || node->reset_word) {
        FOR_EACH_BLOCK(tick, lanes, node_begin_visit(block_tick, node, block_lanes));
        /* A reset may have interrupted the node. */
        tick->entered = NULL;
    }
    size_t count = node->flags.count, first = node->word + 1;
    WideLanes flags[count + !count], *outer_flags = tick->flags;
    for (size_t i = 0; i < count; i++) flags[i] = wide_word(tick, first + i);
    tick->flags = flags;
    WideOutcome outcome = node->wide->tick(tick, node, lanes);
    tick->flags = outer_flags;
    for (size_t i = 0; i < count; i++) wide_lanes_scatter(tick->words, first + i, flags[i]);
    return outcome;
}

void wide_node_clean_up(WideTick *tick, const Node *node, WideLanes lanes) {
    FOR_EACH_BLOCK(tick, lanes, node_clean_up(block_tick, node, block_lanes));
}

void wide_node_interrupt_running(WideTick *tick, const Node *node, WideLanes lanes) {
    FOR_EACH_BLOCK(tick, lanes, node_interrupt_running(block_tick, node, block_lanes));
}

void wide_tick_fail(WideTick *tick, WideLanes lanes, const Site *site, const char *message) {
    FOR_EACH_BLOCK(tick, lanes, tick_fail(block_tick, block_lanes, site, message));
}

WideLanes wide_tick_spend_each(WideTick *tick, WideLanes lanes, size_t fuel, const Site *site) {
    FOR_EACH_BLOCK(tick, lanes, tick_spend_each(block_tick, block_lanes, fuel, site));
    return lanes & ~tick->errors.lanes;
}
