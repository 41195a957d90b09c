/* The nodes for the actions and the events that a brain declares. */

#include "library/nodes/ticks/action.h"
#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "eval/effects.h"
#include "reload/tree_edit.h"

#include <math.h>

/* Whether the node stores an argument of this type. It always stores entities, to notice their
 * removal. An action with a live parameter or a body stores every argument that it last sent. */
static bool remembers(const Action *action, const Type *type) {
    return action->tolerances || action->model || type == &entity_type;
}

Lanes command_read_arguments(Tick *tick, const Node *node, Lanes lanes) {
    const Action *action = node->data;
    Register buffer;
    Lanes complete = lanes;
    uint32_t watched = 0;
    starts_flush_batches(&tick->output.starts, tick->results);
    for (uint32_t i = 0; i < action->parameter_count; i++) {
        const Expr *argument = node->arguments[i];
        const Type *type = argument->type;
        Values values = expr_eval(tick, argument, complete, buffer);
        if (node->cells.count && remembers(action, type))
            block_store(tick, node->cells.items[watched++], values, &argument->site);
        FOR_EACH_LANE (lane, values.valid) {
            const Cell *value = &values.cells[lane * type->width];
            if (!tick_spend_on(tick, lane, type, value, &argument->site)) continue;
            tick->output.starts.last[lane]->arguments[i] =
                value_to_wire(tick->entities, tick->results, type, value);
        }
        complete = values.valid & ~tick->errors.lanes;
    }
    if (action->model && !node->is_planned && complete)
        complete = effects_are_possible(tick, node, complete);
    FOR_EACH_LANE (lane, lanes & ~complete)
        starts_withdraw(&tick->output.starts, tick->output.starts.last[lane], lane);
    return complete;
}

/* NULL unless the node was started in this tick. */
static Start *pending_start(Tick *tick, const Node *node, unsigned lane) {
    if (!has_lane(tick->output.starts.lanes, lane)) return NULL;
    return starts_find(&tick->output.starts, tick->results, node->id, lane);
}

static void cancel(Tick *tick, const Node *node, Lanes lanes) {
    const Cell *tickets = tick_cells(tick, node->ticket_cell);
    FOR_EACH_LANE (lane, lanes & ~*node_flag(tick, node, ACTION_ANSWERED)) {
        const Start *pending = pending_start(tick, node, lane);
        if (pending) {
            starts_withdraw(&tick->output.starts, pending, lane);
            continue;
        }
        IdRecords *cancels =
            tick->output.is_silent ? &tick->outbox->silent_cancels : &tick->outbox->cancels;
        PUSH_ON(tick->buffers, *cancels,
                (IdRecord){tick_agent_id(tick, lane), {tickets[lane].bits}});
    }
}

static Lanes lost_an_entity(const Tick *tick, const Node *node, Lanes lanes) {
    Lanes lost = 0;
    for (uint32_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        const Cell *entities = tick_cells(tick, cell->offset);
        FOR_EACH_LANE (lane, cell->type == &entity_type ? lanes : 0)
            lost |= (Lanes)(entity_if_alive(tick->entities, entities[lane].entity) !=
                            entities[lane].entity)
                    << lane;
    }
    return lost;
}

/* ---- Live parameters ---- */

static bool has_moved(const Tick *tick, const Type *type, const Cell *sent, const Cell *now,
                      double tolerance) {
    if (!value_changed(tick->entities, type, sent, now)) return false;
    if (type == &int_type) return fabs((double)now->i - (double)sent->i) >= tolerance;
    double squares = 0;
    for (size_t i = 0; !type->is_object && tolerance > 0 && i < type->width; i++)
        squares += (now[i].f - sent[i].f) * (now[i].f - sent[i].f);
    return sqrt(squares) >= tolerance;
}

static void amend(Tick *tick, const Node *node, unsigned lane) {
    const Action *action = node->data;
    /* A plugin may tick an action again in the tick in which it started, with no ticket yet. */
    Start *pending = pending_start(tick, node, lane);
    thk_value *arguments = pending ? pending->arguments : NULL;
    if (!arguments) {
        Amend *news = scratch_take(tick->results,
                                   sizeof(Amend) + action->parameter_count * sizeof(thk_value));
        *news = (Amend){tick_cells(tick, node->ticket_cell)[lane].bits, action->index,
                        action->parameter_count};
        PUSH_ON(tick->buffers, tick->outbox->amends,
                (IdRecord){tick_agent_id(tick, lane), .data = news});
        arguments = news->arguments;
    }
    for (uint32_t i = 0; i < action->parameter_count; i++)
        arguments[i] = value_to_wire(tick->entities, tick->results, node->cells.items[i]->type,
                                     node_value(tick, node, i, lane));
}

/* Sends the live arguments that have changed. Returns the lanes in which an argument has lost its
 * value or its entity. */
static Lanes follow_live_arguments(Tick *tick, const Node *node, Lanes lanes) {
    const Action *action = node->data;
    Register buffer;
    Lanes following = lanes, stale = 0;
    for (uint32_t i = 0; i < action->parameter_count; i++) {
        if (action->tolerances[i] < 0) continue;
        const Expr *argument = node->arguments[i];
        const Type *type = argument->type;
        Values values = expr_eval(tick, argument, following, buffer);
        following = values.valid;
        FOR_EACH_LANE (lane, following) {
            const Cell *value = &values.cells[lane * type->width];
            tick_spend_on(tick, lane, type, value, &argument->site);
            if (!has_moved(tick, type, node_value(tick, node, i, lane), value,
                           action->tolerances[i]))
                values.valid &= ~lane_bit(lane);
            else if (type == &entity_type && !value->entity) following &= ~lane_bit(lane);
        }
        stale |= block_store(tick, node->cells.items[i], values, &argument->site);
        following &= ~tick->errors.lanes;
    }
    FOR_EACH_LANE (lane, stale & following) amend(tick, node, lane);
    return lanes & ~following;
}

Lanes action_follow_arguments(Tick *tick, const Node *node, Lanes lanes) {
    Lanes lost =
        ((const Action *)node->data)->tolerances ? follow_live_arguments(tick, node, lanes) : 0;
    lost |= lost_an_entity(tick, node, lanes & tick->cursor.block->needs_removal_check);
    cancel(tick, node, lost);
    return lanes & ~lost;
}

/* ---- The nodes ---- */

static bool action_is_sound(const Tick *tick, const Node *node, unsigned lane) {
    const Lanes *flags = node_flag(tick, node, 0);
    return !has_lane(flags[ACTION_SUCCEEDED] & ~flags[ACTION_ANSWERED], lane);
}

static bool action_prepare(NodeBuilder *builder) {
    const Action *action = builder->node->data;
    effects_note_writes(builder);
    for (size_t i = 0; i < action->parameter_count; i++) {
        const Type *type = builder->node->arguments[i]->type;
        if (remembers(action, type))
            builder_add_cell(builder, (Slot){builder->signature->parameters[i].name, LIFE_RUNNING,
                                             type, .may_overlay = true});
    }
    return (action->into < 0 || builder_require_var(builder, (size_t)action->into)) &&
           (action->reason < 0 || builder_require_var(builder, (size_t)action->reason));
}

/* The game knows an open action by the parameters that it was started with. */
static bool action_has_same_parameters(NodeEdit *edit) {
    const Action *old = edit->from->data, *new = edit->to->data;
    const thk_value *old_names = edit->brain->from->actions.items[old->index].parameters,
                    *new_names = edit->brain->to->actions.items[new->index].parameters;
    for (size_t i = 0; i < old->parameter_count && i < new->parameter_count; i++) {
        const Type *from = edit->from->arguments[i]->type, *to = edit->to->arguments[i]->type;
        if (!thk_is_text(old_names[i], new_names[i].as.text) || from->kind != to->kind ||
            !edit_conversion(edit->brain, from, to))
            return false;
    }
    return old->parameter_count == new->parameter_count;
}

static Outcome event_tick(Tick *tick, const Node *node, Lanes lanes) {
    return (Outcome){
        .success = command_send(tick, node,
                                tick_spend_each(tick, lanes, FUEL_PER_MESSAGE, &node->site), NULL)};
}

const NodeType action_node = {.construct = CONSTRUCT_ACTION,
                              .family = "action",
                              .has_ticket = true,
                              .sends_command = true,
                              .simulated_as = SIMULATED_COMMAND,
                              .tick = action_tick,
                              .is_tidy = true,
                              .waits = true,
                              .flags = {[ACTION_ANSWERED] = {"answered", LIFE_RUNNING},
                                        [ACTION_SUCCEEDED] = {"succeeded", LIFE_RUNNING}},
                              .prepare = action_prepare,
                              .interrupt = cancel,
                              .is_sound = action_is_sound,
                              .reload.prepare = action_has_same_parameters,
                              .wide = &action_tick_wide};

const NodeType event_node = {.construct = CONSTRUCT_EVENT,
                             .family = "event",
                             .sends_command = true,
                             .simulated_as = SIMULATED_COMMAND,
                             .tick = event_tick,
                             .is_tidy = true,
                             .link = builder_fail_by_arguments};
