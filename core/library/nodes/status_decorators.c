/* Decorators that change their child's status. */
#include "library/nodes/ticks/status_decorators.h"
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

static bool use_mapping(NodeBuilder *builder, Mapping mapping) {
    static const uint8_t may[] = {MAY_SUCCEED, MAY_FAIL, MAY_RUN, 0};
    Node *node = builder->node;
    node->data = memcpy(NEW(builder->compiler->arena, Mapping), &mapping, sizeof mapping);
    node->gives = 0;
    for (Status status = SUCCESS; status < ERROR; status++) {
        if (node->first->gives & may[status]) node->gives |= may[mapping.becomes[status]];
    }
    return true;
}

static bool invert_link(NodeBuilder *builder) {
    return use_mapping(builder, (Mapping){{FAILURE, SUCCESS, RUNNING}});
}

static bool force_success_link(NodeBuilder *builder) {
    return use_mapping(builder, (Mapping){{SUCCESS, SUCCESS, RUNNING}});
}

static bool force_failure_link(NodeBuilder *builder) {
    return use_mapping(builder, (Mapping){{FAILURE, FAILURE, RUNNING}});
}

static bool map_link(NodeBuilder *builder) {
    Mapping mapping;
    for (Status status = SUCCESS; status < ERROR; status++)
        mapping.becomes[status] = (Status)(constant_argument(builder->node, status).i - WORD(0));
    return use_mapping(builder, mapping);
}

static Ending map_pending_end(const Tick *tick, const Node *node, Ending child) {
    (void)tick;
    const Mapping *mapping = node->data;
    Lanes by_status[ERROR + 1] = {[ERROR] = child.error};
    by_status[mapping->becomes[SUCCESS]] |= child.success;
    by_status[mapping->becomes[FAILURE]] |= child.failure;
    return (Ending){by_status[SUCCESS], by_status[FAILURE], by_status[ERROR]};
}

static Ending catch_pending_end(const Tick *tick, const Node *node, Ending child) {
    (void)tick;
    (void)node;
    return (Ending){child.success, child.failure | child.error};
}

static Outcome catch_tick(Tick *tick, const Node *node, Lanes lanes) {
    Outcome child = node_tick(tick, node->first, lanes);
    tick->errors.lanes &= ~lanes;
    return child;
}

#define STATUS "success | failure | running | error"

const NodeType status_nodes[] = {
    {"invert", "Swaps its child's success and failure.", "invert { shoot }", map_tick,
     CHILDREN_BODY, .is_tidy = true, .link = invert_link, .maps_status = true,
     .pending_end = map_pending_end, .wide = &map_tick_wide, .simulated_as = SIMULATED_NEGATION},
    {"force_success", "Success once its child has ended.", "force_success { shoot }", map_tick,
     CHILDREN_BODY, .is_tidy = true, .passes_success = true, .link = force_success_link,
     .maps_status = true, .pending_end = map_pending_end, .wide = &map_tick_wide,
     .simulated_as = SIMULATED_OPTIONAL},
    {"force_failure", "Failure once its child has ended.", "force_failure { shoot }", map_tick,
     CHILDREN_BODY, .is_tidy = true, .link = force_failure_link, .maps_status = true,
     .pending_end = map_pending_end, .wide = &map_tick_wide},
    {"map(success: " STATUS " = success, failure: " STATUS " = failure, running: " STATUS
     " = running)",
     "Turns each of its child's statuses into the one given. A running child is interrupted if "
     "`map` ends, and one that has ended is entered again if `map` runs on.",
     "map(failure: running) { check(night) }", map_tick, CHILDREN_BODY, .link = map_link,
     .maps_status = true, .pending_end = map_pending_end, .wide = &map_tick_wide},
    {"catch", "Turns error into failure. The game is not told of an error that was caught.",
     "catch { set(score, 1 / hp) }", catch_tick, CHILDREN_BODY, .passes_success = true,
     .is_tidy = true, .pending_end = catch_pending_end, .simulated_as = SIMULATED_BODY},
    {0}};
