/* Each stored event is the wire value [agent, name, [parameter, ...], [argument, ...]]. */
#include "engine/pending_events.h"

#include "value/stream_wire.h"

enum { EVENT_AGENT, EVENT_NAME, EVENT_PARAMETERS, EVENT_ARGUMENTS, EVENT_ITEMS };

static void append(thk_world *world, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        PUSH_ON(&world->heap, world->pending_output.events, bytes[i]);
}

void pending_events_keep(thk_workspace *workspace) {
    thk_world *world = workspace->world;
    const IdRecords *starts = &workspace->outbox.starts;
    StreamWriter writer = {0};
    for (size_t i = 0; i < starts->count; i++) {
        const Start *start = starts->items[i].data;
        const thk_action *action = &world->brain->actions.items[start->action];
        thk_value event[EVENT_ITEMS] = {thk_uint(starts->items[i].id), action->name,
                                        thk_array(action->parameters, action->parameter_count),
                                        thk_array(start->arguments, start->argument_count)};
        write_wire(&writer, thk_array(event, EVENT_ITEMS));
    }
    append(world, writer.bytes.items, writer.bytes.count);
    writer_free(&writer);
}

static bool has_name(const thk_action *action, thk_value name, thk_value parameters) {
    bool is_same =
        thk_is_text(action->name, name.as.text) && action->parameter_count == parameters.count;
    for (size_t i = 0; is_same && i < parameters.count; i++)
        is_same = thk_is_text(action->parameters[i], parameters.as.items[i].as.text);
    return is_same;
}

/* The event's index among the actions of the reply. An event that the brain lacks is added. */
static uint32_t find_action(thk_workspace *workspace, thk_value name, thk_value parameters) {
    const thk_brain *brain = workspace->world->brain;
    Outbox *outbox = &workspace->outbox;
    for (size_t i = outbox->actions.count; i < brain->actions.count; i++)
        PUSH_IN(&workspace->results, outbox->actions, brain->actions.items[i]);
    uint32_t at = 0;
    while (at < outbox->actions.count && !has_name(&outbox->actions.items[at], name, parameters))
        at++;
    if (at == outbox->actions.count)
        PUSH_IN(&workspace->results, outbox->actions,
                (thk_action){name, parameters.count, parameters.as.items});
    return at;
}

void pending_events_deliver(thk_workspace *workspace) {
    PendingOutput *pending = &workspace->world->pending_output;
    if (!pending->events.count) return;
    StreamReader reader = {pending->events.items, pending->events.items + pending->events.count,
                           .arena = &workspace->results};
    IdRecords *starts = &workspace->outbox.starts, later = *starts;
    *starts = (IdRecords){0};
    while (reader.at < reader.end) {
        const thk_value *event = read_wire(&reader).as.items;
        thk_value arguments = event[EVENT_ARGUMENTS];
        if (records_have(&workspace->removed_ids, event[EVENT_AGENT].as.uint)) continue;
        Start *start =
            scratch_take(&workspace->results, sizeof(Start) + arguments.count * sizeof(thk_value));
        *start =
            (Start){.action = find_action(workspace, event[EVENT_NAME], event[EVENT_PARAMETERS]),
                    .argument_count = arguments.count};
        for (size_t i = 0; i < arguments.count; i++) start->arguments[i] = arguments.as.items[i];
        PUSH_ON(&workspace->buffers, *starts,
                (IdRecord){event[EVENT_AGENT].as.uint, .data = start});
    }
    for (size_t i = 0; i < later.count; i++) PUSH_ON(&workspace->buffers, *starts, later.items[i]);
    FREE_ON(&workspace->buffers, later);
    FREE_ON(&workspace->world->heap, pending->events);
}

void pending_events_save(StreamWriter *writer, const thk_world *world) {
    const PendingOutput *pending = &world->pending_output;
    if (!pending->events.count) return;
    size_t section = section_begin(writer);
    bytes_append(&writer->bytes, pending->events.items, pending->events.count);
    section_end(writer, section);
}

static bool is_event(thk_value event) {
    if (event.kind != THK_ARRAY || event.count != EVENT_ITEMS) return false;
    const thk_value *items = event.as.items, *parameters = &items[EVENT_PARAMETERS];
    bool is_sound = items[EVENT_AGENT].kind == THK_UINT && items[EVENT_NAME].kind == THK_TEXT &&
                    parameters->kind == THK_ARRAY && items[EVENT_ARGUMENTS].kind == THK_ARRAY &&
                    parameters->count == items[EVENT_ARGUMENTS].count;
    for (size_t i = 0; is_sound && i < parameters->count; i++)
        is_sound = parameters->as.items[i].kind == THK_TEXT;
    return is_sound;
}

void pending_events_restore(StreamReader *reader, thk_world *world) {
    if (reader->at == reader->end) return;
    const uint8_t *end = read_section(reader), *first = reader->at;
    bool is_sound = first < end;
    while (is_sound && reader->at < end) is_sound = is_event(read_wire(reader));
    if (!is_sound || reader->at != end) read_fail(reader, "it goes on after its end");
    if (!reader->problem) append(world, first, (size_t)(end - first));
}
