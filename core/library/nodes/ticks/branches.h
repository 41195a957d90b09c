/* The ticks of the nodes in ../branches.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_BRANCHES_H
#define THICKET_LIBRARY_NODES_TICKS_BRANCHES_H

#include "eval/life_cycle.h"

enum { BRANCH_VALUE, BRANCH_REACTIVE };

/* A node decides again if a reload has interrupted its branch. */
static Lanes deciding(const Tick *tick, const Node *node, Lanes lanes) {
    return constant_argument(node, BRANCH_REACTIVE).i ? lanes
                                                      : lanes & ~children_running(tick, node);
}

/* Ticks `branch` for the lanes that chose it, now or earlier. Interrupts it for the lanes that have
 * now chosen another branch. */
static Outcome follow(Tick *tick, const Node *branch, Lanes lanes, Lanes decided, Lanes chosen) {
    node_interrupt(tick, branch, decided & ~chosen);
    /* The old branch cleans up before the new branch starts. */
    if (UNLIKELY(branch->parent->has_deferred_work) && has_any(chosen)) {
        for (const Node *later = branch->next; later; later = later->next)
            node_interrupt(tick, later, chosen);
    }
    return node_tick(tick, branch, chosen | (lanes & ~decided & running(tick, branch)));
}

static Outcome if_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes decided = deciding(tick, node, lanes);
    Lanes yes = argument_holds(tick, node, BRANCH_VALUE, decided),
          no = decided & ~(yes | tick->errors.lanes);
    Outcome outcome = follow(tick, node->first, lanes, decided, yes);
    outcome_add(&outcome, node->first->next ? follow(tick, node->first->next, lanes, decided, no)
                                            : (Outcome){.success = no});
    return outcome;
}

WIDE_TOO(if_tick);

#endif
