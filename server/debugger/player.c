#include "player.h"

#include <replay/source.h>

/* A keyframe is due after this much replaying, if that is also several times what it costs. */
enum { KEYFRAME_NS = 40 * 1000 * 1000, REPLAY_PER_SAVE = 5 };

/* Playing on is preferred to starting afresh if it takes no more ticks than this besides. */
enum { SHORT_WAY_TICKS = 8 };

/* ---- Its history ---- */

static thk_status use_brain(Player *player, thk_value source, thk_error *error) {
    if (!player->brain || !thk_wire_same_text(source, bytes_of(player->source))) {
        thk_brain *brain = source_compile(player->resources.registry, source, NULL, error);
        if (!brain) return error->status;
        thk_brain_release(player->brain);
        player->brain = brain;
        player->source.size = 0;
        thk_buffer_append(&player->source, source.as.text, source.count);
        player->brain_hash = thk_hash(source.as.text, source.count);
    }
    player->replay.known_source = bytes_of(player->source);
    player->replay.known_brain = player->brain;
    return THK_OK;
}

static thk_status next_entry(History *history, Entry *entry, thk_error *error) {
    Player *player = (Player *)history;
    const Keyframe *opening = player->opening;
    player->opening = NULL;
    if (opening) {
        *entry = (Entry){ENTRY_IMAGE, bytes_of(opening->source), bytes_of(opening->snapshot), 0};
        player->position = opening->position;
    } else {
        player->stored.end = player->past->end;
        if (player->stored.history.next(&player->stored.history, entry, error))
            return error->status;
        player->position = player->stored.position;
    }
    if (entry->kind == ENTRY_END)
        return thk_wire_fail(error, THK_NOT_FOUND, "the history ends before that tick");
    return entry->kind == ENTRY_TICK ? THK_OK : use_brain(player, entry->source, error);
}

/* ---- Winding ---- */

static void unload(Player *player) {
    replay_free(&player->replay);
    history_free(&player->stored);
    player->replay = (Replay){.history = &player->history, .resources = &player->resources};
    player->is_fresh = false;
    player->unsaved_ns = 0;
}

static bool is_within_past(const Player *player) {
    const HistorySource *past = player->past;
    return player->replay.world.state && player->world_id == past->world_id &&
           replay_tick(&player->replay) >= past->first;
}

/* Puts it at `tick` or before, as late as can be had without replaying. */
static thk_status approach(Player *player, uint64_t tick, thk_error *error) {
    HistorySource *past = player->past;
    uint64_t at = is_within_past(player) ? replay_tick(&player->replay) : UINT64_MAX;
    if (at <= tick && tick - at <= SHORT_WAY_TICKS) return THK_OK;

    const Keyframe *keyframe = keyframes_find(&past->keyframes, tick);
    ImageInfo image;
    if (history_find_image(past->store, past->world_id, tick, &image, error)) return error->status;
    uint64_t start = image.head.stats.ticks;
    if (keyframe && keyframe->tick >= start) start = keyframe->tick;
    else keyframe = NULL;
    if (at <= tick && start <= at + SHORT_WAY_TICKS) return THK_OK;

    unload(player);
    player->world_id = past->world_id;
    player->opening = keyframe;
    player->stored = keyframe
                         ? history_after(past->store, past->world_id, keyframe->position, past->end)
                         : history_from_image(past->store, past->world_id, image, past->end);
    return replay_until(&player->replay, 0, error);
}

void player_keep(Player *player) {
    Keyframes *keyframes = &player->past->keyframes;
    uint64_t tick = replay_tick(&player->replay), start = uv_hrtime();
    const Keyframe *near = keyframes_find(keyframes, tick);
    player->unsaved_ns = 0;
    if (near && near->tick == tick) return;
    keyframes_add(keyframes, tick, player->position, bytes_of(player->source),
                  live_save(&player->replay.world, &player->resources));
    player->save_ns = uv_hrtime() - start;
}

static thk_status play_tick(Player *player, thk_error *error) {
    if (*player->is_interrupted)
        return thk_wire_fail(error, THK_CONNECTION, "the daemon is stopping");
    uint64_t tick = replay_tick(&player->replay);
    const Keyframe *near = keyframes_find(&player->past->keyframes, tick);
    if (near && near->tick == tick) player->unsaved_ns = 0;
    if (player->unsaved_ns >= KEYFRAME_NS &&
        player->unsaved_ns >= REPLAY_PER_SAVE * player->save_ns)
        player_keep(player);
    uint64_t start = uv_hrtime();
    thk_status status = replay_until(&player->replay, tick + 1, error);
    player->unsaved_ns += uv_hrtime() - start;
    player->is_fresh = true;
    return status;
}

static thk_status wind(Player *player, uint64_t tick, thk_error *error) {
    if (player->is_fresh && is_within_past(player) && replay_tick(&player->replay) == tick)
        return THK_OK;
    player->is_fresh = false;
    thk_status status = approach(player, tick > player->past->first ? tick - 1 : tick, error);
    while (status == THK_OK && replay_tick(&player->replay) < tick)
        status = play_tick(player, error);
    return status;
}

thk_status player_seek(Player *player, uint64_t tick, Subject subject, thk_error *error) {
    if (subject.is_chosen && (!player->subject.is_chosen || subject.id != player->subject.id)) {
        thk_workspace_watch(player->resources.workspace, subject.id);
        player->subject = subject;
        player->is_fresh = false;
    }
    if (wind(player, tick, error) == THK_OK) return THK_OK;
    unload(player);
    /* The request was sound; it is the history that doesn't replay. */
    if (error->status == THK_BAD_REQUEST) error->status = THK_STORAGE;
    return error->status;
}

thk_trace player_trace(const Player *player) {
    return player->is_fresh ? thk_workspace_trace(player->resources.workspace) : (thk_trace){0};
}

thk_value player_inspect(Player *player, uint64_t agent) {
    thk_value report;
    thk_status status = thk_world_inspect(player->replay.world.state, player->resources.workspace,
                                          agent, &report, &(thk_error){0});
    return status == THK_OK ? report : thk_nil();
}

void player_open(Player *player, HistorySource *past, TickResources settings,
                 const atomic_bool *is_interrupted) {
    *player = (Player){{next_entry}, past, is_interrupted, .resources = settings};
    player->resources.workspace = thk_workspace_create();
    thk_workspace_watch(player->resources.workspace, 0); /* it counts the crowd only then */
    unload(player);
}

void player_close(Player *player) {
    unload(player);
    tick_resources_free(&player->resources);
    thk_brain_release(player->brain);
    thk_buffer_free(&player->source);
}
