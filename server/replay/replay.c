#include <replay/replay.h>

#include <inttypes.h>
#include <thicket/replay.h>
#include <thicket/wire/text.h>

#include <replay/bytes.h>
#include <replay/source.h>

thk_status history_read(History *history, bool is_first, Entry *entry, thk_error *error) {
    if (history->next(history, entry, error)) return error->status;
    if ((entry->kind == ENTRY_IMAGE) == is_first) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST, "a history must have one image, at its start");
}

uint64_t replay_tick(const Replay *replay) {
    return thk_world_get_stats(replay->world.state).ticks;
}

static bool is_known(const Replay *replay, thk_value source) {
    return replay->known_brain && thk_wire_same_text(source, replay->known_source);
}

static thk_brain *brain_for(const Replay *replay, thk_value source, thk_error *error) {
    if (is_known(replay, source)) return thk_brain_retain(replay->known_brain);
    return source_compile(replay->resources->registry, source, NULL, error);
}

thk_status replay_reload(Replay *replay, thk_value source, const thk_reload_def *def,
                         thk_error *error) {
    thk_brain *brain = brain_for(replay, source, error);
    if (!brain) return error->status;
    thk_world *world = replay->world.state;
    thk_reload *reload = thk_reload_create(thk_world_brain(world), brain, def);
    thk_status status = thk_reload_check(reload, world, replay->resources->workspace, NULL, error);
    if (status == THK_OK) {
        thk_reload_apply(reload, world, replay->resources->workspace);
        replay->has_known_brain = is_known(replay, source);
    }
    thk_reload_destroy(reload);
    thk_brain_release(brain);
    return status;
}

/* An edited brain is only tried out, so it may discard whatever it has no place for. */
static thk_status run_reload(Replay *replay, const Entry *entry, thk_error *error) {
    thk_reload_def def = {.discards_all = replay->is_edited,
                          .has_first_rules = !entry->bytes.count};
    thk_frame packed;
    if (entry->bytes.count && !is_packed_map(entry->bytes, &packed))
        return thk_wire_fail(error, THK_BAD_REQUEST, "the reload after tick %" PRIu64 " is damaged",
                             replay_tick(replay));
    if (entry->bytes.count) def.discard = thk_get(thk_unpack(packed, &replay->arena), "discard");
    replay->reloads++;
    return replay_reload(replay, entry->source, &def, error);
}

static thk_status restore(Replay *replay, const Entry *image, thk_error *error) {
    /* Only the brain that saved an image can restore it. So an edited brain replaces that brain
     * afterwards, as in a reload. */
    bool hands_over = replay->is_edited && is_known(replay, image->source);
    thk_brain *brain = hands_over
                           ? source_compile(replay->resources->registry, image->source, NULL, error)
                           : brain_for(replay, image->source, error);
    if (!brain) return error->status;
    thk_status status = live_restore(&replay->world, replay->resources, brain, image->bytes, error);
    thk_brain_release(brain);
    replay->has_known_brain = !hands_over && is_known(replay, image->source);
    if (status != THK_OK || !hands_over) return status;
    return replay_reload(replay, image->source, &(thk_reload_def){.discards_all = true}, error);
}

static thk_status run_request(Replay *replay, const Entry *entry, thk_frame packed,
                              thk_error *error) {
    thk_params params = {0};
    if (thk_read_params(thk_world_tick_params, "world.tick", thk_unpack(packed, &replay->arena),
                        &params, error))
        return error->status;
    if (replay->has_diverged) params.tick.succeeded = params.tick.failed = thk_nil();

    bool uses_log = entry->revision != thk_engine_revision() && entry->revision != 0 &&
                    !replay->is_edited && !replay->has_diverged;
    thk_workspace *workspace = replay->resources->workspace;
    if (uses_log)
        thk_workspace_use_search_log(workspace,
                                     thk_text(entry->searches.as.text, entry->searches.count));
    thk_world_use_first_rules(replay->world.state, replay->is_in_first_release);
    replay->reply.size = 0;
    thk_status status =
        live_tick(&replay->world, replay->resources, &params, tick_identity(&params, packed),
                  &replay->reply, &replay->last_tick, error);
    thk_workspace_use_search_log(workspace, thk_nil());
    thk_world_use_first_rules(replay->world.state, false);
    return status;
}

static thk_status run_tick(Replay *replay, const Entry *entry, thk_error *error) {
    uint64_t number = replay_tick(replay) + 1;
    thk_frame packed;
    thk_error refusal;
    if (!is_packed_map(entry->bytes, &packed))
        return thk_wire_fail(error, THK_BAD_REQUEST, "the request of tick %" PRIu64 " is damaged",
                             number);
    if (run_request(replay, entry, packed, &refusal))
        return thk_wire_fail(error, refusal.status, "tick %" PRIu64 " is now refused: %s", number,
                             refusal.message);
    if (replay->is_edited || replay->has_diverged ||
        replay->last_tick.reply_hash == entry->reply_hash)
        return THK_OK;
    return thk_wire_fail(
        error, THK_BAD_REQUEST,
        "the reply to tick %" PRIu64
        " differs from the one that was sent, as after a change of the engine or a plugin",
        number);
}

static void leave_first_release(Replay *replay) {
    if (replay->is_in_first_release) thk_world_leave_first_release(replay->world.state);
    replay->is_in_first_release = false;
}

static thk_status follow(Replay *replay, const Entry *entry, thk_error *error) {
    if (entry->kind == ENTRY_TICK ? !entry->revision
                                  : entry->kind == ENTRY_RELOAD && !entry->bytes.count)
        replay->is_in_first_release = true;
    else leave_first_release(replay);
    switch (entry->kind) {
    case ENTRY_IMAGE: return restore(replay, entry, error);
    case ENTRY_TICK: return run_tick(replay, entry, error);
    case ENTRY_RELOAD: return run_reload(replay, entry, error);
    case ENTRY_END: replay->has_ended = true;
    }
    return THK_OK;
}

thk_status replay_until(Replay *replay, uint64_t tick, thk_error *error) {
    while (!replay->has_ended && (!replay->world.state || replay_tick(replay) < tick)) {
        Entry entry;
        if (history_read(replay->history, !replay->world.state, &entry, error) ||
            follow(replay, &entry, error))
            return error->status;
    }
    leave_first_release(replay);
    return THK_OK;
}

void replay_free(Replay *replay) {
    live_clear(&replay->world);
    thk_buffer_free(&replay->arena);
    thk_buffer_free(&replay->reply);
}
