/* The parts of the ticks of actions and events that work on one block at a time. */
#ifndef THICKET_LIBRARY_NODES_TICKS_COMMANDS_H
#define THICKET_LIBRARY_NODES_TICKS_COMMANDS_H

#include "eval/life_cycle.h"
#include "program/action.h"

/* Evaluates the arguments into each lane's newest start. Withdraws the start if an argument has no
 * value, and returns the other lanes. */
Lanes command_read_arguments(Tick *tick, const Node *node, Lanes lanes);

/* `tickets` is NULL for an event. Returns the lanes whose arguments all had a value. */
ALWAYS_INLINE Lanes command_send(Tick *tick, const Node *node, Lanes lanes, Cell *tickets) {
    const Action *action = node->data;
    starts_add(&tick->output.starts, tick->results,
               (StartBatch){lanes, tickets,
                            node_instance(node->id, lane_address(tick->cursor.block, 0)),
                            action->index, action->parameter_count});
    bool has_arguments = action->parameter_count || action->model;
    return has_arguments && lanes ? command_read_arguments(tick, node, lanes) : lanes;
}

static inline Lanes action_start(Tick *tick, const Node *node, Lanes lanes) {
    return command_send(tick, node, lanes, tick_cells(tick, node->ticket_cell));
}

/* For an open action that has stored arguments. Sends those that are live and have changed. Cancels
 * the action where an argument has lost its value or its entity, and returns the other lanes. */
Lanes action_follow_arguments(Tick *tick, const Node *node, Lanes lanes);

#endif
