#include "debugger/session.h"

#include <inttypes.h>

#include "base/log.h"

Session *session_create(thk_value name, const thk_registry *registry, const Limits *limits,
                        const atomic_bool *is_interrupted) {
    /* A world that once fitted must be shown, so entities are not limited further. The copy needs
     * no stored replies. */
    TickResources settings = {registry, thk_world_def_default().max_entities,
                              .resend_limits = {1, 1}};
    if (limits->entities > settings.max_entities) settings.max_entities = limits->entities;
    Session *session = thk_wire_allocate(sizeof *session);
    thk_buffer_append(&session->name, name.as.text, name.count);
    player_open(&session->frame_player, &session->world_history, settings, is_interrupted);
    player_open(&session->range_player, &session->world_history, settings, is_interrupted);
    size_t keyframe_bytes = (size_t)limits->debugger_mebibytes * MIB / 16;
    session->frame_player.most_keyframe_bytes = keyframe_bytes;
    session->range_player.most_keyframe_bytes = keyframe_bytes;
    return session;
}

/* A session holds two copies of the world, and a frame's report takes about as much again. */
size_t session_bytes(const Session *session) {
    return 4 * session->world_history.world_bytes + session->frame_player.most_keyframe_bytes;
}

void session_destroy(Session *session) {
    player_close(&session->frame_player);
    player_close(&session->range_player);
    json_decref(session->thought.json);
    history_source_clear(&session->world_history);
    thk_buffer_free(&session->name);
    free(session);
}

thk_status session_follow(Session *session, Service *service, LoopCalls *loop_calls,
                          thk_error *error) {
    return history_source_follow(&session->world_history, service, loop_calls,
                                 bytes_of(session->name), error);
}

thk_status session_read_recording(Session *session, const char *path, thk_error *error) {
    HistorySource *world_history = &session->world_history;
    Player *player = &session->frame_player;
    if (history_source_read_recording(world_history, path, error) ||
        player_seek(player, 0, (TracedAgent){0}, error))
        return error->status;
    world_history->first = replay_tick(&player->replay);
    world_history->last += world_history->first;
    player_add_keyframe(player);
    for (uint64_t tick = world_history->first + 1; tick <= world_history->last; tick++) {
        if (player_seek(player, tick, (TracedAgent){0}, error) == THK_OK) continue;
        log_warning("the recording is shown up to tick %" PRIu64 ": %s", tick - 1, error->message);
        world_history->last = tick - 1;
    }
    return player_seek(player, world_history->last, (TracedAgent){0}, error);
}
