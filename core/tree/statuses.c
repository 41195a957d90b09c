/* Decorators that change their child's status. */
#include "lang/building.h"
#include "tree/library.h"

/* In the order of `map`'s parameters, and of the words that they take. */
typedef enum { SUCCESS, FAILURE, RUNNING, ERROR } Status;

/* A node's `data`: what each of the child's statuses becomes. */
typedef struct {
    Status becomes[ERROR];
} Mapping;

static Outcome map_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Mapping *mapping = node->data;
    Outcome child = node_tick(tick, node->first, lanes);
    Lanes given[ERROR + 1] = {0};
    given[mapping->becomes[SUCCESS]] |= child.success;
    given[mapping->becomes[FAILURE]] |= failures(tick, lanes, child);
    given[mapping->becomes[RUNNING]] |= child.running;
    if (given[ERROR])
        tick_fail(tick, given[ERROR], &node->site, "'map' turned a status into error");
    return (Outcome){given[SUCCESS], given[RUNNING]};
}

static bool use_mapping(Building *building, Mapping mapping) {
    static const uint8_t may[] = {MAY_SUCCEED, MAY_FAIL, MAY_RUN, 0};
    Node *node = building->node;
    node->data = memcpy(NEW(building->compiler->arena, Mapping), &mapping, sizeof mapping);
    node->gives = 0;
    for (Status status = SUCCESS; status < ERROR; status++) {
        if (node->first->gives & may[status]) node->gives |= may[mapping.becomes[status]];
    }
    return true;
}

static bool invert_link(Building *building) {
    return use_mapping(building, (Mapping){{FAILURE, SUCCESS, RUNNING}});
}

static bool force_success_link(Building *building) {
    return use_mapping(building, (Mapping){{SUCCESS, SUCCESS, RUNNING}});
}

static bool force_failure_link(Building *building) {
    return use_mapping(building, (Mapping){{FAILURE, FAILURE, RUNNING}});
}

static bool map_link(Building *building) {
    Mapping mapping;
    for (Status status = SUCCESS; status < ERROR; status++)
        mapping.becomes[status] = (Status)(constant_argument(building->node, status).i - WORD(0));
    return use_mapping(building, mapping);
}

bool maps_status(const Node *node) { return node->type->tick == map_tick; }

static Outcome catch_tick(Tick *tick, const Node *node, Lanes lanes) {
    Outcome child = node_tick(tick, node->first, lanes);
    tick->error &= ~lanes;
    return child;
}

#define STATUS "success | failure | running | error"

const NodeType status_nodes[] = {
    {"invert", "Swaps its child's success and failure.", "invert { shoot }", map_tick,
     CHILDREN_BODY, .is_tidy = true, .link = invert_link},
    {"force_success", "Success once its child has ended.", "force_success { shoot }", map_tick,
     CHILDREN_BODY, .is_tidy = true, .passes_success = true, .link = force_success_link},
    {"force_failure", "Failure once its child has ended.", "force_failure { shoot }", map_tick,
     CHILDREN_BODY, .is_tidy = true, .link = force_failure_link},
    {"map(success: " STATUS " = success, failure: " STATUS " = failure, running: " STATUS
     " = running)",
     "Turns each of its child's statuses into the one given. A running child is interrupted if "
     "`map` ends, and one that has ended is entered again if `map` runs on.",
     "map(failure: running) { check(night) }", map_tick, CHILDREN_BODY, .link = map_link},
    {"catch", "Turns error into failure. The game is not told of an error that was caught.",
     "catch { set(score, 1 / hp) }", catch_tick, CHILDREN_BODY, .passes_success = true,
     .is_tidy = true},
    {0}};
