#include "tree/action.h"

#include "lang/building.h"

/* Reads the arguments into the lanes' newest starts, and withdraws those that lack one. */
static Lanes read_arguments(Tick *tick, const Node *node, Lanes lanes) {
    const Action *action = node->data;
    Register room;
    Lanes complete = lanes;
    uint32_t watched = 0;
    for (uint32_t i = 0; i < action->parameter_count; i++) {
        const Expr *argument = node->arguments[i];
        const Type *type = argument->type;
        Values values = expr_eval(tick, argument, complete, room);
        Cell *remembered =
            node->cells.count && type == &entity_type ? node_cells(tick, node, watched++) : NULL;
        FOR_EACH_LANE (lane, values.valid) {
            const Cell *value = &values.cells[lane * type->width];
            if (!tick_spend_on(tick, lane, type, value, &argument->site)) continue;
            tick->last_start[lane]->arguments[i] =
                value_to_wire(tick->entities, tick->results, type, value);
            if (remembered) remembered[lane] = *value;
        }
        complete = values.valid & ~tick->error;
    }
    FOR_EACH_LANE (lane, lanes & ~complete) tick->last_start[lane]->node = NULL;
    return complete;
}

/* `tickets` is NULL for an event. Returns the lanes whose arguments all had a value. */
ALWAYS_INLINE Lanes send(Tick *tick, const Node *node, Lanes lanes, Cell *tickets) {
    const Action action = *(const Action *)node->data;
    Holder first_holder = holder_of(node->id, tick->block->index * LANE_COUNT);
    FOR_EACH_LANE (lane, lanes) {
        Start *start = tick_add_start(tick, lane, action.parameter_count);
        start->node = node;
        start->ticket = tickets ? &tickets[lane] : NULL;
        start->holder = first_holder + lane;
        start->action = action.index;
    }
    return action.parameter_count ? read_arguments(tick, node, lanes) : lanes;
}

/* Whether the node was started in this tick. If it was, that start will never be sent. */
static bool withdraw(Tick *tick, const Node *node, unsigned lane) {
    if (!has_lane(tick->has_started, lane)) return false;
    for (Start **link = &tick->first_start[lane], *before = NULL; *link; link = &before->next) {
        Start *start = *link;
        if (start->node != node) {
            before = start;
            continue;
        }
        *link = start->next;
        if (!start->next) tick->last_start[lane] = before;
        if (!tick->first_start[lane]) tick->has_started &= ~lane_bit(lane);
        return true;
    }
    return false;
}

static void cancel(Tick *tick, const Node *node, Lanes lanes) {
    const Cell *tickets = tick_cells(tick, node->ticket_cell);
    FOR_EACH_LANE (lane, lanes & ~*node_flag(tick, node, ACTION_ANSWERED)) {
        if (withdraw(tick, node, lane)) continue;
        tickets_close(&tick->world->tickets, tickets[lane].bits);
        if (!tick->is_silent)
            PUSH(tick->outbox->cancels, (Record){tick_agent_id(tick, lane), {tickets[lane].bits}});
    }
}

static Lanes lost_an_entity(const Tick *tick, const Node *node, Lanes lanes) {
    Lanes lost = 0;
    for (uint32_t i = 0; i < node->cells.count; i++) {
        const Cell *entities = node_cells(tick, node, i);
        FOR_EACH_LANE (lane, lanes)
            lost |= (Lanes)(entity_if_alive(tick->entities, entities[lane].entity) !=
                            entities[lane].entity)
                    << lane;
    }
    return lost;
}

static Outcome action_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *flags = node_flag(tick, node, 0);
    Lanes fresh = entering(tick, node, lanes);
    Outcome outcome = {lanes & flags[ACTION_SUCCEEDED], lanes & ~fresh & ~flags[ACTION_ANSWERED]};
    flags[ACTION_ANSWERED] &= ~lanes;
    flags[ACTION_SUCCEEDED] &= ~lanes;
    if (UNLIKELY(outcome.running & tick->block->bereaved)) {
        Lanes lost = lost_an_entity(tick, node, outcome.running & tick->block->bereaved);
        cancel(tick, node, lost);
        outcome.running &= ~lost;
    }
    if (fresh) outcome.running |= send(tick, node, fresh, tick_cells(tick, node->ticket_cell));
    return outcome;
}

static bool action_prepare(Building *building) {
    for (size_t i = 0; i < building->signature->count; i++) {
        if (building->node->arguments[i]->type == &entity_type)
            building_add_cell(building, (Slot){building->signature->parameters[i].name,
                                               LIFE_RUNNING, &entity_type});
    }
    return true;
}

uint64_t action_open_ticket(const Tick *tick, const Node *node, unsigned lane) {
    if (node->type != &action_node ||
        !has_lane(running(tick, node) & ~*node_flag(tick, node, ACTION_ANSWERED), lane))
        return 0;
    return tick_cells(tick, node->ticket_cell)[lane].bits;
}

static Outcome event_tick(Tick *tick, const Node *node, Lanes lanes) {
    return (Outcome){
        .success =
            send(tick, node, tick_spend_each(tick, lanes, FUEL_PER_MESSAGE, &node->site), NULL)};
}

const NodeType action_node = {.tick = action_tick,
                              .is_tidy = true,
                              .waits = true,
                              .flags = {[ACTION_ANSWERED] = {"answered", LIFE_RUNNING},
                                        [ACTION_SUCCEEDED] = {"succeeded", LIFE_RUNNING}},
                              .prepare = action_prepare,
                              .interrupt = cancel};

const NodeType event_node = {
    .tick = event_tick, .is_tidy = true, .link = building_fail_by_arguments};
