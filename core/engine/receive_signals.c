/* Reads the signals that the game sends. */
#include "engine/request.h"
#include "state/signals.h"
#include "state/spatial_index.h"
#include "value/convert.h"

/* A former name that another parameter has now keeps its new meaning. */
static bool has_usable_former_name(const Signal *signal, const Variable *parameter) {
    for (size_t i = 0; parameter->former_name && i < signal->parameter_count; i++) {
        if (strcmp(signal->parameters[i]->name, parameter->former_name) == 0) return false;
    }
    return parameter->former_name != NULL;
}

/* The functions below return NULL, or what is wrong with the signal. */

static const char *read_arguments(const Tick *tick, const Signal *signal, thk_value given,
                                  Cell *arguments) {
    const char *names[2 * MAX_WRITTEN_PARAMETERS + 1] = {0};
    for (size_t i = 0, count = 0; i < signal->parameter_count; i++) {
        names[count++] = signal->parameters[i]->name;
        if (signal->parameters[i]->former_name) names[count++] = signal->parameters[i]->former_name;
    }
    const char *problem =
        given.kind == THK_NIL ? NULL : request_find_unknown_key(tick->temporaries, given, names);
    if (problem) return scratch_format(tick->temporaries, "args: %s", problem);
    for (size_t i = 0; i < signal->parameter_count; i++) {
        const Variable *parameter = signal->parameters[i];
        thk_value value = thk_get(given, parameter->name);
        if (value.kind == THK_NIL && has_usable_former_name(signal, parameter))
            value = thk_get(given, parameter->former_name);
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
        /* A signal to an entity that this request removed is not an error: an entity can be hit and
         * die in one tick. */
        if (is_id && !slot && records_have(&workspace->removed_ids, id)) continue;
        const char *problem = NULL;
        if (!is_id) problem = wire_mismatch(tick->temporaries, "an agent's id", thk_item(ids, i));
        else if (!is_agent(workspace->world, slot))
            problem =
                slot ? "this entity has no tree, so it takes no signal" : "there is no such agent";
        else if (!signal_deliver(workspace->world, signal, slot, arguments))
            problem = signal_describe_overflow(tick, signal, slot);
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
    space_near(tick->shared.groups, tick->temporaries, agents_group(tick->world->brain), &probe, 1,
               0, &agents);
    for (size_t i = 0; i < object_count(agents); i++) {
        uint32_t slot = handle_slot(agents->cells[i].entity);
        if (!signal_deliver(workspace->world, signal, slot, arguments))
            request_reject(workspace, thk_uint(tick->entities->ids[slot]), thk_string(signal->name),
                           signal_describe_overflow(tick, signal, slot));
    }
    return NULL;
}

static const char *receive(thk_workspace *workspace, thk_value given, const Signal **signal) {
    const Tick *tick = &workspace->tick;
    const char *problem = request_find_unknown_key(
        tick->temporaries, given, (const char *[]){"signal", "args", "to", "at", "radius", NULL});
    if (problem) return problem;
    const Names *known = &tick->world->brain->signal_names;
    thk_value name = thk_get(given, "signal"), to = thk_get(given, "to");
    thk_value at = thk_get(given, "at"), radius = thk_get(given, "radius");
    *signal = wire_find_name(known, name);
    if (!*signal) return request_describe_unknown(workspace, "signal", name, known);
    if ((to.kind == THK_NIL) == (at.kind == THK_NIL) ||
        (at.kind == THK_NIL) != (radius.kind == THK_NIL))
        return "a signal has either 'to', or 'at' and 'radius'";
    Cell arguments[MAX_WRITTEN_PARAMETERS * MAX_WIDTH];
    problem = read_arguments(tick, *signal, thk_get(given, "args"), arguments);
    if (problem) return problem;
    signal_hold_arguments(tick, *signal, arguments);
    if (to.kind == THK_NIL) problem = deliver_around(workspace, *signal, arguments, at, radius);
    else deliver_to_listed(workspace, *signal, arguments, to);
    signal_release_arguments(tick, *signal, arguments);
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
