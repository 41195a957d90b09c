#include "session.h"

#include <inttypes.h>

#include "base/log.h"

Session *session_create(thk_value name, const thk_registry *registry, const Limits *limits,
                        const atomic_bool *is_interrupted) {
    /* No limit on entities: what once fitted is shown. A copy answers no resends. */
    TickResources settings = {registry, thk_world_def_default().max_entities,
                              .resend_limits = {1, 1}};
    if (limits->entities > settings.max_entities) settings.max_entities = limits->entities;
    Session *session = thk_wire_allocate(sizeof *session);
    thk_buffer_append(&session->name, name.as.text, name.count);
    player_open(&session->frame_player, &session->past, settings, is_interrupted);
    player_open(&session->range_player, &session->past, settings, is_interrupted);
    return session;
}

void session_destroy(Session *session) {
    player_close(&session->frame_player);
    player_close(&session->range_player);
    json_decref(session->thought.json);
    history_source_clear(&session->past);
    thk_buffer_free(&session->name);
    free(session);
}

thk_status session_follow(Session *session, Service *service, LoopCalls *loop_calls,
                          thk_error *error) {
    return history_source_follow(&session->past, service, loop_calls, bytes_of(session->name),
                                 error);
}

thk_status session_read_recording(Session *session, const char *path, thk_error *error) {
    HistorySource *past = &session->past;
    Player *player = &session->frame_player;
    if (history_source_read_recording(past, path, error) ||
        player_seek(player, 0, (Subject){0}, error))
        return error->status;
    past->first = replay_tick(&player->replay);
    past->last += past->first;
    player_keep(player);
    for (uint64_t tick = past->first + 1; tick <= past->last; tick++) {
        if (player_seek(player, tick, (Subject){0}, error) == THK_OK) continue;
        log_warning("the recording is shown up to tick %" PRIu64 ": %s", tick - 1, error->message);
        past->last = tick - 1;
    }
    return player_seek(player, past->last, (Subject){0}, error);
}
