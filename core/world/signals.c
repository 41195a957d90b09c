#include "world/signals.h"

#include "expr/collection.h"
#include "space/index.h"
#include "world/convert.h"
#include "world/request.h"

/* Its arguments hold references, and its receivers follow them. */
typedef struct {
    const Signal *signal;
    const Site *site;
    size_t receiver_count;
    Cell cells[];
} Sending;

/* Returns NULL, or why the agent in `slot` cannot have it. */
static const char *deliver(const Tick *tick, const Signal *signal, uint32_t slot,
                           const Cell *arguments) {
    thk_world *world = tick->world;
    Block *block = agent_block(world, slot);
    unsigned lane = seat_lane(world->entities.seats[slot]);
    Cell *count = block_value(block, signal->count, lane);
    if (count->i == MAX_WAITING_SIGNALS)
        return scratch_format(
            tick->temporaries, "agent %llu already has the limit of %d '%s' signals waiting",
            (unsigned long long)world->entities.ids[slot], MAX_WAITING_SIGNALS, signal->name);
    count->i++;
    for (size_t i = 0; i < signal->parameter_count; i++)
        list_append(&world->heap, signal->lists[i]->type,
                    block_value(block, signal->lists[i], lane), &arguments[i * MAX_WIDTH]);
    block->signalled |= lane_bit(lane);
    return NULL;
}

/* So that all who get the signal share one copy of each object. */
static void hold_arguments(const Tick *tick, const Signal *signal, Cell *arguments) {
    for (size_t i = 0; i < signal->parameter_count; i++, arguments += MAX_WIDTH) {
        const Type *type = signal->parameters[i]->type;
        if (type->is_object)
            arguments->object = object_retain(&tick->world->heap, type, arguments->object);
    }
}

static void release_arguments(const Tick *tick, const Signal *signal, const Cell *arguments) {
    for (size_t i = 0; i < signal->parameter_count; i++, arguments += MAX_WIDTH) {
        const Type *type = signal->parameters[i]->type;
        if (type->is_object) object_release(&tick->world->heap, type, arguments->object);
    }
}

/* ---- From the game. Each of these returns NULL, or what is wrong. ---- */

static const char *read_arguments(const Tick *tick, const Signal *signal, thk_value given,
                                  Cell *arguments) {
    const char *names[MAX_WRITTEN_PARAMETERS + 1] = {0};
    for (size_t i = 0; i < signal->parameter_count; i++) names[i] = signal->parameters[i]->name;
    const char *problem =
        given.kind == THK_NIL ? NULL : request_stray_key(tick->temporaries, given, names);
    if (problem) return scratch_format(tick->temporaries, "args: %s", problem);
    for (size_t i = 0; i < signal->parameter_count; i++) {
        const Variable *parameter = signal->parameters[i];
        thk_value value = thk_get(given, parameter->name);
        cells_copy(&arguments[i * MAX_WIDTH], parameter->initial, parameter->type->width);
        if (value.kind != THK_NIL)
            problem = value_from_wire(tick->entities, tick->temporaries, parameter->type, value,
                                      &arguments[i * MAX_WIDTH]);
        if (problem) return scratch_format(tick->temporaries, "%s: %s", parameter->name, problem);
    }
    return NULL;
}

static void deliver_to_listed(thk_workspace *workspace, const Signal *signal, const Cell *arguments,
                              thk_value to) {
    const Tick *tick = &workspace->tick;
    thk_value ids = wire_is_list(to) ? to : thk_array(&to, 1);
    for (size_t i = 0; i < ids.count; i++) {
        uint64_t id = 0;
        bool is_id = thk_to_uint(thk_item(ids, i), &id);
        uint32_t slot = is_id ? entity_find(tick->entities, id) : 0;
        /* To be hit and to die in one tick is no mistake. */
        if (is_id && !slot && records_have(&workspace->departed, id)) continue;
        const char *problem =
            !is_id ? wire_mismatch(tick->temporaries, "an agent's id", thk_item(ids, i))
            : is_agent(tick->world, slot) ? deliver(tick, signal, slot, arguments)
            : slot                        ? "this entity has no tree, so it takes no signal"
                                          : "there is no such agent";
        if (problem)
            request_reject(workspace, is_id ? thk_uint(id) : thk_nil(), thk_string(signal->name),
                           problem);
    }
}

static const char *deliver_around(thk_workspace *workspace, const Signal *signal,
                                  const Cell *arguments, thk_value at, thk_value radius) {
    const Tick *tick = &workspace->tick;
    Cell centre[MAX_WIDTH];
    Probe probe = {.from = {centre, NULL}};
    if (!thk_to_float(radius, &probe.radius) || probe.radius < 0)
        return wire_mismatch(tick->temporaries, "a radius of 0 or more", radius);
    const Type *type = wire_is_list(at) ? &vec_type : &entity_type;
    const char *problem = value_from_wire(tick->entities, tick->temporaries, type, at, centre);
    if (problem) return scratch_format(tick->temporaries, "at: %s", problem);
    if (type == &entity_type && !centre->entity) return "at: there is no such entity";
    if (type == &entity_type)
        probe.from = entity_shape(tick->entities, handle_slot(centre->entity));
    Object *agents = NULL;
    space_near(tick->world, tick->temporaries, agents_group(tick->world->brain), &probe, 1, 0,
               &agents);
    for (size_t i = 0; i < object_count(agents); i++) {
        uint32_t slot = handle_slot(agents->cells[i].entity);
        problem = deliver(tick, signal, slot, arguments);
        if (problem)
            request_reject(workspace, thk_uint(tick->entities->ids[slot]), thk_string(signal->name),
                           problem);
    }
    return NULL;
}

static const char *receive(thk_workspace *workspace, thk_value given, const Signal **signal) {
    const Tick *tick = &workspace->tick;
    const char *problem = request_stray_key(
        tick->temporaries, given, (const char *[]){"signal", "args", "to", "at", "radius", NULL});
    if (problem) return problem;
    const Names *known = &tick->world->brain->signal_names;
    thk_value name = thk_get(given, "signal"), to = thk_get(given, "to");
    thk_value at = thk_get(given, "at"), radius = thk_get(given, "radius");
    *signal = wire_find_name(known, name);
    if (!*signal) return request_unknown(workspace, "signal", name, known);
    if ((to.kind == THK_NIL) == (at.kind == THK_NIL) ||
        (at.kind == THK_NIL) != (radius.kind == THK_NIL))
        return "a signal has either 'to', or 'at' and 'radius'";
    Cell arguments[MAX_WRITTEN_PARAMETERS * MAX_WIDTH];
    problem = read_arguments(tick, *signal, thk_get(given, "args"), arguments);
    if (problem) return problem;
    hold_arguments(tick, *signal, arguments);
    if (to.kind == THK_NIL) problem = deliver_around(workspace, *signal, arguments, at, radius);
    else deliver_to_listed(workspace, *signal, arguments, to);
    release_arguments(tick, *signal, arguments);
    return problem;
}

void signal_receive(thk_workspace *workspace, thk_value given) {
    const Signal *signal = NULL;
    const char *problem = receive(workspace, given, &signal);
    uint64_t id = 0;
    if (problem)
        request_reject(workspace, thk_to_uint(thk_get(given, "to"), &id) ? thk_uint(id) : thk_nil(),
                       thk_string(signal ? signal->name : "signals"), problem);
}

/* ---- From agents ---- */

void signal_send(Tick *tick, unsigned lane, const Signal *signal, const Site *site,
                 const Cell *arguments, const Cell *receivers, size_t count) {
    size_t head = signal->parameter_count * MAX_WIDTH;
    Sending *sending =
        scratch_zeroed(tick->results, sizeof(Sending) + (head + count) * sizeof(Cell));
    *sending = (Sending){signal, site, count};
    hold_arguments(tick, signal, memcpy(sending->cells, arguments, head * sizeof(Cell)));
    memcpy(&sending->cells[head], receivers, count * sizeof(Cell));
    PUSH_ON(tick->buffers, tick->outbox->signals,
            (Record){tick_agent_id(tick, lane), .data = sending});
}

void settle_signals(Tick *tick) {
    for (size_t i = 0; i < tick->outbox->signals.count; i++) {
        Record record = tick->outbox->signals.items[i];
        const Sending *sending = record.data;
        const Signal *signal = sending->signal;
        const char *first_problem = NULL;
        for (size_t k = 0; k < sending->receiver_count; k++) {
            Handle receiver = sending->cells[signal->parameter_count * MAX_WIDTH + k].entity;
            uint32_t slot = handle_slot(entity_if_alive(tick->entities, receiver));
            const char *problem =
                is_agent(tick->world, slot) ? deliver(tick, signal, slot, sending->cells) : NULL;
            if (!first_problem) first_problem = problem;
        }
        if (first_problem) outbox_add_fault(tick, record.id, sending->site, first_problem);
        release_arguments(tick, signal, sending->cells);
    }
}

/* ---- While they wait ---- */

void signals_clear(Tick *tick, Lanes lanes) {
    const Variables *vars = &tick->world->brain->signal_vars;
    for (size_t i = 0; i < vars->count; i++) {
        const Variable *var = vars->items[i];
        FOR_EACH_LANE (lane, lanes)
            value_store(&tick->world->heap, var->type, block_value(tick->block, var, lane),
                        var->initial);
    }
    tick->block->signalled &= ~lanes;
}

/* Swaps, so that it serves to withhold them as well. */
void signals_restore(Tick *tick, Lanes lanes, Cell *withheld) {
    const Variables *vars = &tick->world->brain->signal_vars;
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
                               tick->world->brain->signal_vars.count * count_lanes(lanes));
    signals_restore(tick, lanes, withheld);
    return withheld;
}

static void fill_new_parameters(Tick *tick, const Signal *signal, unsigned lane) {
    size_t count = block_value(tick->block, signal->count, lane)->bits;
    for (size_t k = 0; k < signal->parameter_count; k++) {
        Cell *list = block_value(tick->block, signal->lists[k], lane);
        for (size_t had = object_count(list->object); had < count; had++)
            list_append(&tick->world->heap, signal->lists[k]->type, list,
                        signal->parameters[k]->initial);
    }
}

void signals_recount(Tick *tick, bool is_reload) {
    const thk_brain *brain = tick->world->brain;
    for (size_t i = 0; i < brain->signals.count; i++) {
        const Signal *signal = brain->signals.items[i];
        FOR_EACH_LANE (lane, tick->block->occupied) {
            Cell *count = block_value(tick->block, signal->count, lane);
            if (is_reload) fill_new_parameters(tick, signal, lane);
            bool is_whole = count->bits <= MAX_WAITING_SIGNALS;
            for (size_t k = 0; k < signal->parameter_count; k++)
                is_whole &=
                    object_count(block_value(tick->block, signal->lists[k], lane)->object) ==
                    count->bits;
            for (size_t k = 0; !is_whole && k < signal->parameter_count; k++)
                value_store(&tick->world->heap, signal->lists[k]->type,
                            block_value(tick->block, signal->lists[k], lane),
                            signal->lists[k]->initial);
            if (!is_whole) count->i = 0;
            tick->block->signalled |= (Lanes)(count->i != 0) << lane;
        }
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
