#include <inttypes.h>

#include "debugger/views.h"
#include <replay/source.h>

/* How many ticks back a frame searches for the agent's latest think. */
enum { MOST_TICKS_BACK = 120 };

thk_wire_phrase brain_key(const Player *player) {
    thk_wire_phrase key;
    snprintf(key.text, sizeof key.text, "%016" PRIx64, player->brain_hash);
    return key;
}

static json_t *describe_brain(const Player *player) {
    json_t *files = json_array();
    thk_cursor source = cursor_over(bytes_of(player->source));
    for (thk_source_file file; source_next_file(&source, &file);)
        json_array_append_new(
            files, json_pack("{so so}", "name", json_of(file.file), "text", json_of(file.text)));
    return json_pack("{so so}", "files", files, "trees",
                     json_of(thk_brain_outline(player->brain, player->resources.workspace)));
}

static json_t *describe_survey(thk_value survey) {
    json_t *json = json_object();
    for (uint32_t i = 0; i < survey.count; i++) {
        thk_entry entry = survey.as.entries[i];
        json_object_setn_new(json, entry.key.as.text, entry.key.count,
                             entry.value.kind == THK_PACKED ? json_of_column(entry.value)
                                                            : json_of(entry.value));
    }
    return json;
}

static json_t *describe_visits(thk_trace trace) {
    json_t *visits = json_array();
    for (size_t i = 0; i < trace.count; i++) {
        const thk_visit *visit = &trace.visits[i];
        json_array_append_new(visits,
                              json_pack("{si si so}", "node", (int)visit->node, "status",
                                        (int)visit->status, "values", json_of(visit->values)));
    }
    return visits;
}

/* ---- The agent's latest thought ---- */

static thk_status search_for_think(Player *player, LatestThink *thought, uint64_t tick,
                                   TracedAgent traced, thk_error *error) {
    const HistorySource *world_history = player->world_history;
    uint64_t start = tick - world_history->first > thought->period ? tick - thought->period
                                                                   : world_history->first;
    if (thought->json && thought->seen_until >= start && thought->seen_until <= tick) {
        start = thought->seen_until + (thought->seen_until < tick);
    } else {
        json_decref(thought->json);
        thought->json = NULL;
    }
    for (uint64_t at = start; at <= tick; at++) {
        if (player_seek(player, at, traced, error)) return error->status;
        thought->seen_until = at;
        thk_trace trace = player_trace(player);
        if (trace.count == 0) continue;
        json_decref(thought->json);
        thought->json = json_pack("{so so so}", "tick", json_of_count(at), "visits",
                                  describe_visits(trace), "omitted", json_of_count(trace.omitted));
    }
    return THK_OK;
}

static uint64_t ticks_between_thoughts(Player *player, uint64_t agent) {
    thk_world_stats stats = thk_world_get_stats(player->replay.world.state);
    thk_value report = player_inspect(player, agent);
    double seconds = 0;
    if (thk_get(report, "tree").kind == THK_NIL ||
        !thk_to_float(thk_get(report, "think"), &seconds) || seconds <= 0 || stats.now <= 0)
        return 0;
    double ticks = 2 + seconds / stats.now * (double)stats.ticks;
    return ticks < MOST_TICKS_BACK ? (uint64_t)ticks : MOST_TICKS_BACK;
}

/* Leaves the player at `tick`. */
static thk_status find_latest_think(Player *player, LatestThink *thought, uint64_t tick,
                                    TracedAgent traced, thk_error *error) {
    if (thought->world_id != player->world_history->world_id || thought->agent != traced.id) {
        json_decref(thought->json);
        *thought = (LatestThink){.world_id = player->world_history->world_id, .agent = traced.id};
    }
    if (search_for_think(player, thought, tick, traced, error)) return error->status;
    uint64_t assumed = thought->period;
    thought->period = ticks_between_thoughts(player, traced.id);
    if (thought->json || thought->period <= assumed) return THK_OK;
    return search_for_think(player, thought, tick, traced, error);
}

/* ---- A frame ---- */

json_t *describe_frame(Player *player, LatestThink *thought, uint64_t tick, TracedAgent traced,
                       thk_value known_brain, thk_error *error) {
    if (traced.is_chosen ? find_latest_think(player, thought, tick, traced, error)
                         : player_seek(player, tick, traced, error))
        return NULL;
    thk_world *world = player->replay.world.state;
    thk_trace trace = player_trace(player);
    thk_wire_phrase key = brain_key(player);
    json_t *frame = json_pack("{so sf ss so}", "tick", json_of_count(tick), "now",
                              thk_world_get_stats(world).now, "brain_key", key.text, "crowd",
                              json_of_column(thk_packed(THK_U32, trace.crowd, trace.crowd_size)));
    thk_value report = traced.is_chosen ? player_inspect(player, traced.id) : thk_nil();
    if (report.kind != THK_NIL) {
        json_object_set_new(frame, "agent", json_of(report));
        /* A copy, since the frame is written while the next query is answered. */
        if (thought->json) json_object_set_new(frame, "thought", json_deep_copy(thought->json));
    }
    json_object_set_new(frame, "survey",
                        describe_survey(thk_world_survey(world, player->resources.workspace)));
    if (!thk_is_text(known_brain, key.text))
        json_object_set_new(frame, "brain", describe_brain(player));
    return frame;
}
