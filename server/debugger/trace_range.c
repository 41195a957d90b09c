#include "views.h"

/* A turn is short, because frames wait for it. */
enum { TURN_NS = 60 * 1000 * 1000 };

/* A visit is packed as its node times this, plus its status. */
enum { STATUS_ROOM = 8 };

typedef struct {
    json_t *deeds, *notes, *thoughts;
    json_t *open_deeds;    /* by ticket; they are in `deeds` too */
    json_t *thought_ticks; /* of the latest thought */
    thk_buffer visits, earlier_visits, crowd;
} TraceRange;

/* ---- Nodes ---- */

/* Thoughts in a row that went the same way are told once. */
static void note_thought(TraceRange *stretch, thk_trace trace, uint64_t tick) {
    if (trace.count == 0) return;
    uint32_t *visits = thk_buffer_refill(&stretch->visits, trace.count * sizeof *visits);
    for (size_t i = 0; i < trace.count; i++)
        visits[i] = trace.visits[i].node * STATUS_ROOM + trace.visits[i].status;
    if (!thk_wire_same_text(bytes_of(stretch->visits), bytes_of(stretch->earlier_visits))) {
        stretch->thought_ticks = json_array();
        json_array_append_new(stretch->thoughts,
                              json_pack("{so so}", "ticks", stretch->thought_ticks, "visits",
                                        json_of(thk_packed(THK_U32, visits, trace.count))));
        stretch->earlier_visits.size = 0;
        thk_buffer_append(&stretch->earlier_visits, visits, stretch->visits.size);
    }
    json_array_append_new(stretch->thought_ticks, json_of_count(tick));
}

static void note_crowd(TraceRange *stretch, thk_trace trace) {
    while (stretch->crowd.size < trace.crowd_size) thk_buffer_append(&stretch->crowd, "", 1);
    for (size_t i = 0; i < trace.crowd_size; i++) {
        if (trace.crowd[i]) stretch->crowd.data[i] = 1;
    }
}

/* ---- Actions ---- */

static json_t *find_deed(TraceRange *stretch, thk_value ticket, thk_value action, uint64_t tick) {
    thk_wire_phrase key = thk_wire_show(ticket);
    json_t *deed = json_object_get(stretch->open_deeds, key.text);
    if (!deed) {
        deed = json_pack("{ss so so}", "ticket", key.text, "action", json_of(action), "from",
                         json_of_count(tick));
        json_array_append_new(stretch->deeds, deed);
        json_object_set(stretch->open_deeds, key.text, deed);
    }
    json_object_set_new(deed, "to", json_of_count(tick));
    return deed;
}

static json_t *add_note(TraceRange *stretch, uint64_t tick, const char *kind, thk_value text) {
    json_t *note =
        json_pack("{so ss so}", "tick", json_of_count(tick), "kind", kind, "text", json_of(text));
    json_array_append_new(stretch->notes, note);
    return note;
}

static void note_output(TraceRange *stretch, const thk_tick_output *output, uint64_t agent,
                        uint64_t tick) {
    const thk_starts *starts = &output->start;
    for (size_t i = 0, argument = 0; i < starts->count && starts->agent[i] <= agent; i++) {
        const thk_action *action = &output->actions[starts->action[i]];
        if (starts->agent[i] == agent) {
            json_t *arguments = json_object();
            for (uint32_t k = 0; k < action->parameter_count; k++)
                json_object_setn_new(arguments, action->parameters[k].as.text,
                                     action->parameters[k].count,
                                     json_of(starts->arguments[argument + k]));
            json_t *start = starts->ticket[i] ? find_deed(stretch, thk_uint(starts->ticket[i]),
                                                          action->name, tick)
                                              : add_note(stretch, tick, "event", action->name);
            json_object_set_new(start, "args", arguments);
        }
        argument += action->parameter_count;
    }
    for (size_t i = 0; i < output->cancel.count; i++) {
        if (output->cancel.agent[i] == agent)
            add_note(stretch, tick, "cancel",
                     thk_string(thk_wire_show(thk_uint(output->cancel.ticket[i])).text));
    }
    for (size_t i = 0; i < output->error_count; i++) {
        if (output->errors[i].agent == agent)
            add_note(stretch, tick, "error", output->errors[i].message);
    }
}

static void note_tick(TraceRange *stretch, Player *player, uint64_t tick) {
    uint64_t agent = player->subject.id;
    note_thought(stretch, player_trace(player), tick);
    note_crowd(stretch, player_trace(player));
    if (player->is_fresh) note_output(stretch, &player->replay.last_tick.output, agent, tick);
    player->is_fresh = false; /* inspecting ends the tick's output */
    thk_value tickets = thk_get(player_inspect(player, agent), "tickets");
    for (uint32_t i = 0; i < tickets.count; i++) {
        thk_value open = thk_item(tickets, i);
        find_deed(stretch, thk_get(open, "ticket"), thk_get(open, "action"), tick);
    }
}

json_t *describe_trace_range(Player *player, uint64_t from, uint64_t last, Subject subject,
                             thk_error *error) {
    if (player_seek(player, from, subject, error)) return NULL;
    TraceRange stretch = {json_array(), json_array(), json_array(), .open_deeds = json_object()};
    uint64_t to = from, deadline = uv_hrtime() + TURN_NS;
    uint64_t reloads = player->replay.reloads;
    thk_wire_phrase key = brain_key(player);
    thk_status status = THK_OK;
    note_tick(&stretch, player, from);
    while (to < last && uv_hrtime() < deadline) {
        status = player_seek(player, to + 1, subject, error);
        if (status != THK_OK || player->replay.reloads != reloads) break;
        note_tick(&stretch, player, ++to);
    }
    json_t *json = json_pack(
        "{so so ss so so so so}", "from", json_of_count(from), "to", json_of_count(to), "brain_key",
        key.text, "deeds", stretch.deeds, "notes", stretch.notes, "thoughts", stretch.thoughts,
        "reached", json_of_column(thk_packed(THK_U8, stretch.crowd.data, stretch.crowd.size)));
    json_decref(stretch.open_deeds);
    thk_buffer_free(&stretch.visits);
    thk_buffer_free(&stretch.earlier_visits);
    thk_buffer_free(&stretch.crowd);
    if (status == THK_OK) return json;
    json_decref(json);
    return NULL;
}
