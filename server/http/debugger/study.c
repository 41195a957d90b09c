#include "study.h"

Study *study_create(thk_value name, const thk_registry *registry, const Limits *limits,
                    const atomic_bool *is_interrupted) {
    /* No limit on entities: what once fitted is shown. A copy answers no resends. */
    Workshop settings = {registry, thk_world_def_default().max_entities, .resend_limits = {1, 1}};
    if (limits->entities > settings.max_entities) settings.max_entities = limits->entities;
    Study *study = thk_wire_allocate(sizeof *study);
    thk_buffer_append(&study->name, name.as.text, name.count);
    player_open(&study->viewer, &study->past, settings, is_interrupted);
    player_open(&study->chronicler, &study->past, settings, is_interrupted);
    return study;
}

void study_destroy(Study *study) {
    player_close(&study->viewer);
    player_close(&study->chronicler);
    json_decref(study->thought.json);
    past_clear(&study->past);
    thk_buffer_free(&study->name);
    free(study);
}

/* A tap's steps would pile up, so the older half gives way to a keyframe. */
static thk_status trim_tape(Study *study, size_t most_bytes, thk_error *error) {
    Past *past = &study->past;
    while (past->tape.bytes > most_bytes && past->first < past->last) {
        uint64_t middle = past->last - (past->last - past->first) / 2;
        if (player_seek(&study->chronicler, middle, (Subject){0}, error)) return error->status;
        keyframes_drop_before(&past->keyframes, middle);
        player_keep(&study->chronicler);
        study->chronicler.is_fresh = false;
        tape_drop_until(&past->tape, past->keyframes.oldest->position);
        past->first = past->keyframes.oldest->tick;
    }
    return THK_OK;
}

thk_status study_follow(Study *study, Service *service, Errands *errands, thk_error *error) {
    if (past_follow(&study->past, service, errands, bytes_of(study->name), error))
        return error->status;
    return trim_tape(study, service->config.limits.history_bytes, error);
}

thk_status study_read_recording(Study *study, const char *path, thk_error *error) {
    Past *past = &study->past;
    Player *player = &study->viewer;
    if (past_read_recording(past, path, error) || player_seek(player, 0, (Subject){0}, error))
        return error->status;
    past->first = past->keyframes.oldest->tick = replay_tick(&player->replay);
    past->last = past->first + past->tape.ticks;
    return player_seek(player, past->last, (Subject){0}, error);
}
