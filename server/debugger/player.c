#include "debugger/player.h"

#include <replay/source.h>

/* A keyframe is added after this much replaying, if that is also several times the time to save
 * one. */
enum { KEYFRAME_NS = 40 * 1000 * 1000, REPLAY_PER_SAVE = 5 };

/* The player goes on from where it is, unless starting from a snapshot saves more than this many
 * ticks. */
enum { MOST_EXTRA_TICKS = 8 };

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
    const Keyframe *first_keyframe = player->first_keyframe;
    player->first_keyframe = NULL;
    if (first_keyframe) {
        *entry = (Entry){ENTRY_IMAGE, bytes_of(first_keyframe->source),
                         bytes_of(first_keyframe->snapshot), 0};
        player->position = first_keyframe->position;
    } else {
        player->stored.end = player->world_history->end;
        if (player->stored.history.next(&player->stored.history, entry, error))
            return error->status;
        player->position = player->stored.position;
    }
    if (entry->kind == ENTRY_END)
        return thk_wire_fail(error, THK_NOT_FOUND, "the history ends before that tick");
    return entry->kind == ENTRY_TICK ? THK_OK : use_brain(player, entry->source, error);
}

/* ---- Seeking ---- */

static void unload(Player *player) {
    replay_free(&player->replay);
    history_free(&player->stored);
    player->replay = (Replay){.history = &player->history, .resources = &player->resources};
    player->has_trace = false;
    player->unsaved_ns = 0;
}

static bool is_within_history(const Player *player) {
    const HistorySource *world_history = player->world_history;
    return player->replay.world.state && player->world_id == world_history->world_id &&
           replay_tick(&player->replay) >= world_history->first;
}

/* Moves the player to the latest point at or before `tick` that needs no replaying. */
static thk_status start_near(Player *player, uint64_t tick, thk_error *error) {
    HistorySource *world_history = player->world_history;
    uint64_t at = is_within_history(player) ? replay_tick(&player->replay) : UINT64_MAX;
    if (at <= tick && tick - at <= MOST_EXTRA_TICKS) return THK_OK;

    const Keyframe *keyframe = keyframes_find(&world_history->keyframes, tick);
    ImageInfo image;
    if (history_find_image(world_history->store, world_history->world_id, tick, &image, error))
        return error->status;
    uint64_t start = image.head.stats.ticks;
    if (keyframe && keyframe->tick >= start) start = keyframe->tick;
    else keyframe = NULL;
    if (at <= tick && start <= at + MOST_EXTRA_TICKS) return THK_OK;

    unload(player);
    player->world_id = world_history->world_id;
    player->first_keyframe = keyframe;
    player->stored = keyframe ? history_after(world_history->store, world_history->world_id,
                                              keyframe->position, world_history->end)
                              : history_from_image(world_history->store, world_history->world_id,
                                                   image, world_history->end);
    return replay_until(&player->replay, 0, error);
}

void player_add_keyframe(Player *player) {
    Keyframes *keyframes = &player->world_history->keyframes;
    uint64_t tick = replay_tick(&player->replay), start = uv_hrtime();
    const Keyframe *near = keyframes_find(keyframes, tick);
    player->unsaved_ns = 0;
    if (near && near->tick == tick) return;
    keyframes_add(keyframes, tick, player->position, bytes_of(player->source),
                  live_save(&player->replay.world, &player->resources),
                  player->most_keyframe_bytes);
    player->save_ns = uv_hrtime() - start;
}

static thk_status play_tick(Player *player, thk_error *error) {
    if (*player->is_interrupted)
        return thk_wire_fail(error, THK_CONNECTION, "the daemon is stopping");
    uint64_t tick = replay_tick(&player->replay);
    const Keyframe *near = keyframes_find(&player->world_history->keyframes, tick);
    if (near && near->tick == tick) player->unsaved_ns = 0;
    if (player->unsaved_ns >= KEYFRAME_NS &&
        player->unsaved_ns >= REPLAY_PER_SAVE * player->save_ns)
        player_add_keyframe(player);
    uint64_t start = uv_hrtime();
    thk_status status = replay_until(&player->replay, tick + 1, error);
    player->unsaved_ns += uv_hrtime() - start;
    player->has_trace = true;
    return status;
}

static thk_status play_to(Player *player, uint64_t tick, thk_error *error) {
    if (player->has_trace && is_within_history(player) && replay_tick(&player->replay) == tick)
        return THK_OK;
    player->has_trace = false;
    thk_status status =
        start_near(player, tick > player->world_history->first ? tick - 1 : tick, error);
    while (status == THK_OK && replay_tick(&player->replay) < tick)
        status = play_tick(player, error);
    return status;
}

thk_status player_seek(Player *player, uint64_t tick, TracedAgent traced, thk_error *error) {
    if (traced.is_chosen && (!player->traced.is_chosen || traced.id != player->traced.id)) {
        thk_workspace_watch(player->resources.workspace, traced.id);
        player->traced = traced;
        player->has_trace = false;
    }
    if (play_to(player, tick, error) == THK_OK) return THK_OK;
    unload(player);
    /* The query was valid. The fault is in the history, which does not replay. */
    if (error->status == THK_BAD_REQUEST) error->status = THK_STORAGE;
    return error->status;
}

thk_trace player_trace(const Player *player) {
    return player->has_trace ? thk_workspace_trace(player->resources.workspace) : (thk_trace){0};
}

thk_value player_inspect(Player *player, uint64_t agent) {
    thk_value report;
    thk_status status = thk_world_inspect(player->replay.world.state, player->resources.workspace,
                                          agent, &report, &(thk_error){0});
    return status == THK_OK ? report : thk_nil();
}

void player_open(Player *player, HistorySource *world_history, TickResources settings,
                 const atomic_bool *is_interrupted) {
    *player = (Player){{next_entry}, world_history, is_interrupted, .resources = settings};
    player->resources.workspace = thk_workspace_create();
    thk_workspace_watch(player->resources.workspace,
                        0); /* nodes are counted only while some agent is traced */
    unload(player);
}

void player_close(Player *player) {
    unload(player);
    tick_resources_free(&player->resources);
    thk_brain_release(player->brain);
    thk_buffer_free(&player->source);
}
