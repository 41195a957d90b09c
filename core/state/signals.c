/* Queues, delivers and clears signals. */
#include "state/signals.h"

#include "state/vars.h"
#include "state/wake.h"
#include "value/collection.h"
#include "value/convert.h"

/* A signal in the outbox. Its arguments hold references, and the receivers are stored after the
 * arguments. */
typedef struct {
    const Signal *signal;
    const Site *site;
    size_t receiver_count;
    Cell cells[];
} Sending;

bool signal_deliver(thk_world *world, const Signal *signal, uint32_t slot, const Cell *arguments) {
    LaneAddress agent = world->entities.lane_addresses[slot];
    Block *block = address_block(&world->blocks, agent);
    Cell *count = var_cells(world, signal->count, block, address_lane(agent));
    if (count->i == MAX_WAITING_SIGNALS) return false;
    count->i++;
    for (size_t i = 0; i < signal->parameter_count; i++)
        list_append(&world->heap, signal->lists[i]->type,
                    var_cells(world, signal->lists[i], block, address_lane(agent)),
                    &arguments[i * MAX_WIDTH]);
    block->signalled |= lane_bit(address_lane(agent));
    if (has_sleepers(world)) wake_agent(world, agent);
    return true;
}

const char *signal_describe_overflow(const Tick *tick, const Signal *signal, uint32_t slot) {
    return scratch_format(
        tick->temporaries, "agent %llu already has the limit of %d '%s' signals waiting",
        (unsigned long long)tick->entities->ids[slot], MAX_WAITING_SIGNALS, signal->name);
}

void signal_hold_arguments(const Tick *tick, const Signal *signal, Cell *arguments) {
    for (size_t i = 0; i < signal->parameter_count; i++, arguments += MAX_WIDTH) {
        const Type *type = signal->parameters[i]->type;
        if (type->is_object)
            arguments->object = object_retain(tick->shared.heap, type, arguments->object);
    }
}

void signal_release_arguments(const Tick *tick, const Signal *signal, const Cell *arguments) {
    for (size_t i = 0; i < signal->parameter_count; i++, arguments += MAX_WIDTH) {
        const Type *type = signal->parameters[i]->type;
        if (type->is_object) object_release(tick->shared.heap, type, arguments->object);
    }
}

/* ---- From agents ---- */

void signal_send(Tick *tick, unsigned lane, const Signal *signal, const Site *site,
                 const Cell *arguments, const Cell *receivers, size_t count) {
    size_t head = signal->parameter_count * MAX_WIDTH;
    Sending *sending =
        scratch_zeroed(tick->results, sizeof(Sending) + (head + count) * sizeof(Cell));
    *sending = (Sending){signal, site, count};
    signal_hold_arguments(tick, signal, memcpy(sending->cells, arguments, head * sizeof(Cell)));
    memcpy(&sending->cells[head], receivers, count * sizeof(Cell));
    PUSH_ON(tick->buffers, tick->outbox->signals,
            (IdRecord){tick_agent_id(tick, lane), .data = sending});
}

void settle_signals(thk_world *world, Tick *tick) {
    for (size_t i = 0; i < tick->outbox->signals.count; i++) {
        IdRecord record = tick->outbox->signals.items[i];
        const Sending *sending = record.data;
        const Signal *signal = sending->signal;
        uint32_t first_refused = 0;
        for (size_t k = 0; k < sending->receiver_count; k++) {
            Handle receiver = sending->cells[signal->parameter_count * MAX_WIDTH + k].entity;
            uint32_t slot = handle_slot(entity_if_alive(tick->entities, receiver));
            if (is_agent(world, slot) && !signal_deliver(world, signal, slot, sending->cells) &&
                !first_refused)
                first_refused = slot;
        }
        if (first_refused)
            outbox_add_fault(tick, record.id, sending->site,
                             signal_describe_overflow(tick, signal, first_refused));
        signal_release_arguments(tick, signal, sending->cells);
    }
}

/* ---- While they wait ---- */

void signals_clear(Tick *tick, Lanes lanes) {
    const Variables *vars = &tick->cursor.block->tree->vars->signals;
    for (size_t i = 0; i < vars->count; i++) {
        const Variable *var = vars->items[i];
        FOR_EACH_LANE (lane, var->lifetime == LIFE_KEPT ? 0 : lanes)
            value_store(tick->shared.heap, var->type, block_value(tick->cursor.block, var, lane),
                        var->initial);
    }
    tick->cursor.block->signalled &= ~lanes;
}

/* Swaps the lanes' signals with `withheld`, so signals_withhold uses this function too. */
void signals_restore(Tick *tick, Lanes lanes, Cell *withheld) {
    const Variables *vars = &tick->cursor.block->tree->vars->signals;
    for (size_t i = 0; i < vars->count; i++) {
        Cell *cells = tick_cells(tick, vars->items[i]->offset);
        FOR_EACH_LANE (lane, lanes) {
            Cell swapped = cells[lane];
            cells[lane] = *withheld;
            *withheld++ = swapped;
        }
    }
}

Cell *signals_withhold(Tick *tick, Lanes lanes) {
    Cell *withheld = NEW_ARRAY(tick->temporaries, Cell,
                               tick->cursor.block->tree->vars->signals.count * count_lanes(lanes));
    signals_restore(tick, lanes, withheld);
    return withheld;
}

void signal_fill_list(const Tick *tick, const Signal *signal, size_t parameter, Cell *list,
                      size_t count) {
    for (size_t had = object_count(list->object); had < count; had++)
        list_append(tick->shared.heap, signal->lists[parameter]->type, list,
                    signal->parameters[parameter]->initial);
}

/* Returns whether signals of this kind wait for the agent. */
static bool recount(thk_world *world, const Tick *tick, const Signal *signal, uint32_t slot,
                    bool is_reload) {
    uint64_t count = variable_value(world, signal->count, slot)->bits;
    bool is_whole = count <= MAX_WAITING_SIGNALS;
    for (size_t k = 0; k < signal->parameter_count; k++) {
        if (is_reload && count)
            signal_fill_list(tick, signal, k, variable_cells(world, signal->lists[k], slot), count);
        is_whole &= object_count(variable_value(world, signal->lists[k], slot)->object) == count;
    }
    if (signal->keep)
        is_whole &= object_count(variable_value(world, signal->since, slot)->object) <= count;
    if (is_whole) return count != 0;
    if (signal->keep)
        value_store(&world->heap, signal->since->type, variable_cells(world, signal->since, slot),
                    signal->since->initial);
    for (size_t k = 0; k < signal->parameter_count; k++)
        value_store(&world->heap, signal->lists[k]->type,
                    variable_cells(world, signal->lists[k], slot), signal->lists[k]->initial);
    variable_cells(world, signal->count, slot)->i = 0;
    return false;
}

void signals_recount(thk_world *world, const Tick *tick, bool is_reload) {
    Block *block = tick->cursor.block;
    for (size_t i = 0; i < world->brain->signals.count; i++) {
        const Signal *signal = world->brain->signals.items[i];
        FOR_EACH_LANE (lane, tree_variable(block->tree, signal->count) ? block->occupied
                                                                       : block->unread_signals)
            block->signalled |= (Lanes)recount(world, tick, signal, block->slots[lane], is_reload)
                                << lane;
    }
}

thk_value signals_describe(const thk_world *world, Arena *arena, uint32_t slot) {
    WireMap waiting = {0};
    for (size_t i = 0; i < world->brain->signals.count; i++) {
        const Signal *signal = world->brain->signals.items[i];
        int64_t count = variable_value(world, signal->count, slot)->i;
        if (count) wire_put(arena, &waiting, signal->name, thk_int(count));
    }
    return wire_map(waiting);
}
