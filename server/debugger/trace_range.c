#include "debugger/views.h"

/* One query replays for at most this long, because frames wait for it. */
enum { MOST_RANGE_NS = 60 * 1000 * 1000 };

/* A visit is packed as its node times this, plus its status. */
enum { STATUS_ROOM = 8 };

typedef struct {
    json_t *runs, *notes, *thoughts;
    json_t *open_runs;     /* by ticket; they are in `runs` too */
    json_t *thought_ticks; /* of the latest thought */
    thk_buffer visits, earlier_visits, crowd;
} TraceRange;

/* ---- Nodes ---- */

/* Consecutive thinks with the same visits are listed once, with all their ticks. */
static void note_thought(TraceRange *range, thk_trace trace, uint64_t tick) {
    if (trace.count == 0) return;
    uint32_t *visits = thk_buffer_refill(&range->visits, trace.count * sizeof *visits);
    for (size_t i = 0; i < trace.count; i++)
        visits[i] = trace.visits[i].node * STATUS_ROOM + trace.visits[i].status;
    if (!thk_wire_same_text(bytes_of(range->visits), bytes_of(range->earlier_visits))) {
        range->thought_ticks = json_array();
        json_array_append_new(range->thoughts,
                              json_pack("{so so}", "ticks", range->thought_ticks, "visits",
                                        json_of(thk_packed(THK_U32, visits, trace.count))));
        range->earlier_visits.size = 0;
        thk_buffer_append(&range->earlier_visits, visits, range->visits.size);
    }
    json_array_append_new(range->thought_ticks, json_of_count(tick));
}

static void note_crowd(TraceRange *range, thk_trace trace) {
    while (range->crowd.size < trace.crowd_size) thk_buffer_append(&range->crowd, "", 1);
    for (size_t i = 0; i < trace.crowd_size; i++) {
        if (trace.crowd[i]) range->crowd.data[i] = 1;
    }
}

/* ---- Actions ---- */

static json_t *find_action_run(TraceRange *range, thk_value ticket, thk_value action,
                               uint64_t tick) {
    thk_wire_phrase key = thk_wire_show(ticket);
    json_t *run = json_object_get(range->open_runs, key.text);
    if (!run) {
        run = json_pack("{ss so so}", "ticket", key.text, "action", json_of(action), "from",
                        json_of_count(tick));
        json_array_append_new(range->runs, run);
        json_object_set(range->open_runs, key.text, run);
    }
    json_object_set_new(run, "to", json_of_count(tick));
    return run;
}

static json_t *add_note(TraceRange *range, uint64_t tick, const char *kind, thk_value text) {
    json_t *note =
        json_pack("{so ss so}", "tick", json_of_count(tick), "kind", kind, "text", json_of(text));
    json_array_append_new(range->notes, note);
    return note;
}

static void note_output(TraceRange *range, const thk_tick_output *output, uint64_t agent,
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
            json_t *start = starts->ticket[i] ? find_action_run(range, thk_uint(starts->ticket[i]),
                                                                action->name, tick)
                                              : add_note(range, tick, "event", action->name);
            json_object_set_new(start, "args", arguments);
        }
        argument += action->parameter_count;
    }
    for (size_t i = 0; i < output->cancel.count; i++) {
        if (output->cancel.agent[i] == agent)
            add_note(range, tick, "cancel",
                     thk_string(thk_wire_show(thk_uint(output->cancel.ticket[i])).text));
    }
    for (size_t i = 0; i < output->error_count; i++) {
        if (output->errors[i].agent == agent)
            add_note(range, tick, "error", output->errors[i].message);
    }
}

static void note_tick(TraceRange *range, Player *player, uint64_t tick) {
    uint64_t agent = player->traced.id;
    note_thought(range, player_trace(player), tick);
    note_crowd(range, player_trace(player));
    if (player->has_trace) note_output(range, &player->replay.last_tick.output, agent, tick);
    player->has_trace = false; /* inspecting invalidates the tick's output */
    thk_value tickets = thk_get(player_inspect(player, agent), "tickets");
    for (uint32_t i = 0; i < tickets.count; i++) {
        thk_value open = thk_item(tickets, i);
        find_action_run(range, thk_get(open, "ticket"), thk_get(open, "action"), tick);
    }
}

json_t *describe_trace_range(Player *player, uint64_t from, uint64_t last, TracedAgent traced,
                             thk_error *error) {
    if (player_seek(player, from, traced, error)) return NULL;
    TraceRange range = {json_array(), json_array(), json_array(), .open_runs = json_object()};
    uint64_t to = from, deadline = uv_hrtime() + MOST_RANGE_NS;
    uint64_t reloads = player->replay.reloads;
    thk_wire_phrase key = brain_key(player);
    thk_status status = THK_OK;
    note_tick(&range, player, from);
    while (to < last && uv_hrtime() < deadline) {
        status = player_seek(player, to + 1, traced, error);
        if (status != THK_OK || player->replay.reloads != reloads) break;
        note_tick(&range, player, ++to);
    }
    json_t *json = json_pack(
        "{so so ss so so so so}", "from", json_of_count(from), "to", json_of_count(to), "brain_key",
        key.text, "runs", range.runs, "notes", range.notes, "thoughts", range.thoughts, "reached",
        json_of_column(thk_packed(THK_U8, range.crowd.data, range.crowd.size)));
    json_decref(range.open_runs);
    thk_buffer_free(&range.visits);
    thk_buffer_free(&range.earlier_visits);
    thk_buffer_free(&range.crowd);
    if (status == THK_OK) return json;
    json_decref(json);
    return NULL;
}
