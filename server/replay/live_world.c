#include <replay/live_world.h>

#include <stdlib.h>
#include <thicket/replay.h>
#include <thicket/wire/text.h>
#include <uv.h>

#include <replay/bytes.h>

void tick_resources_free(TickResources *resources) {
    thk_workspace_destroy(resources->workspace);
    thk_tick_packer_free(&resources->packer);
}

TickIdentity tick_identity(const thk_params *params, thk_frame packed) {
    return (TickIdentity){params->seq, thk_hash(packed.data, packed.size), params->tick.resync};
}

thk_status live_tick(LiveWorld *world, TickResources *resources, const thk_params *params,
                     TickIdentity identity, thk_buffer *out, TickReport *report, thk_error *error) {
    if (params->last_ticket && !params->tick.resync)
        return thk_wire_fail(error, THK_BAD_REQUEST, "world.tick: `last_ticket` needs `resync`");
    if (params->last_ticket >> 52)
        return thk_wire_fail(error, THK_BAD_REQUEST,
                             "world.tick: `last_ticket` must be below 2^52");
    uint64_t start = uv_hrtime();
    resend_prefetch(&world->resend);
    thk_status status = thk_world_apply(world->state, resources->workspace, &params->tick, error);
    if (status != THK_OK) return status;
    uint64_t applied = uv_hrtime();
    if (params->tick.resync) thk_world_skip_tickets(world->state, params->last_ticket);
    if (thk_world_think(world->state, resources->workspace, &report->output))
        return thk_wire_fail(error, THK_LIMIT, "the tick needs too much memory");
    report->searches = thk_workspace_search_log(resources->workspace);
    report->think_ns = uv_hrtime() - applied;
    report->apply_ns = applied - start;

    size_t head_size = out->size;
    thk_pack_tick_reply(&resources->packer, out, resend_number(&world->resend, identity),
                        &report->output, params->columns);
    report->result = thk_text(out->data + head_size, out->size - head_size);
    report->reply_hash = thk_hash(report->result.as.text, report->result.count);
    resend_record(&world->resend, resources->resend_limits, identity, report->result.as.text,
                  report->result.count);
    return THK_OK;
}

static thk_world_def definition(const TickResources *resources) {
    thk_world_def def = thk_world_def_default();
    def.max_entities = resources->max_entities;
    return def;
}

LiveWorld live_create(const TickResources *resources, thk_brain *brain, uint64_t seed,
                      uint64_t planning_budget) {
    thk_world_def def = definition(resources);
    def.seed = seed;
    def.planning_budget = planning_budget;
    return (LiveWorld){.state = thk_world_create(brain, &def)};
}

thk_buffer live_save(const LiveWorld *world, TickResources *resources) {
    thk_buffer snapshot = {0};
    resend_pack(&snapshot, &world->resend);
    thk_image image = thk_world_save(world->state, resources->workspace);
    thk_buffer_append(&snapshot, image.bytes, image.size);
    free((void *)image.bytes);
    return snapshot;
}

thk_status live_restore(LiveWorld *world, TickResources *resources, thk_brain *brain,
                        thk_value snapshot, thk_error *error) {
    *world = (LiveWorld){0};
    thk_cursor cursor = cursor_over(snapshot);
    thk_world_def def = definition(resources);
    thk_status status;
    if (resend_unpack(&cursor, &world->resend, resources->resend_limits)) {
        thk_image image = {(const uint8_t *)cursor.at, (size_t)(cursor.end - cursor.at)};
        status = thk_world_restore(brain, &def, resources->workspace, image, &world->state, error);
    } else {
        status = thk_wire_fail(error, THK_BAD_REQUEST, "the image's stored replies are damaged");
    }
    if (status != THK_OK) live_clear(world);
    return status;
}

void live_clear(LiveWorld *world) {
    thk_world_destroy(world->state);
    resend_clear(&world->resend);
    *world = (LiveWorld){0};
}
