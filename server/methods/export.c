/* world.save and world.history: the ways in which a world leaves the daemon. */
#include <replay/archive.h>
#include <replay/bytes.h>

#include "methods/methods.h"
#include "worlds/quota.h"

/* A page ends with the entry that takes it past one of these, because its world waits while the
 * page is read. */
enum { PAGE_BYTES = 256 * KIB, PAGE_ENTRIES = 256 };

/* ---- world.save ---- */

static void pack_image(Call *call, Worker *worker) {
    const PluginSet *plugins = call->service->plugins;
    const StoredBrain *brain = &call->world->version->stored;
    thk_buffer names = {0}, snapshot = live_save(&call->world->live, &worker->resources);
    for (size_t i = 0; i < plugins->count; i++) {
        if (i > 0) thk_buffer_append(&names, ", ", 2);
        thk_buffer_append(&names, plugins->names[i].as.text, plugins->names[i].count);
    }
    thk_buffer image = saved_image_pack(
        &(SavedImage){brain->name, bytes_of(names), brain->source, bytes_of(snapshot)});
    thk_buffer_free(&snapshot);
    thk_buffer_free(&names);
    thk_workspace_trim(worker->resources.workspace);
    thk_entry result = thk_pair("image", bytes_of(image));
    if (image.size <= UINT32_MAX) thk_pack(&call->reply, thk_map(&result, 1));
    else thk_wire_fail(&call->error, THK_LIMIT, "world.save: an image must be below 4 GiB");
    thk_buffer_free(&image);
}

static thk_status run_save(Call *call, const thk_params *params, Worker *worker) {
    (void)params;
    Service *service = call->service;
    const World *world = call->world;
    if (call_load_world(call, worker)) return call->error.status;
    /* An image does not hold that condition, so the game would play on in a restored copy. */
    if (world->health.condition == WORLD_NEEDS_RESYNC)
        return thk_wire_fail(&call->error, THK_DIVERGED,
                             "world %s cannot be saved before its resync: %s",
                             thk_wire_show(world->name).text, world->health.cause);
    /* The limits leave room for one save at a time, so that every world can be saved. */
    uint64_t bytes = service->saves++ > 0 ? 2 * thk_world_get_stats(world->live.state).bytes : 0;
    if (bytes == 0 || !quota_take_memory(service, bytes, bytes, FOR_UPKEEP,
                                         "saving beside another save", &call->error)) {
        pack_image(call, worker);
        service->memory_used -= bytes;
    }
    service->saves--;
    return call->error.status;
}

const MethodHandler world_save_handler = {
    .start = call_start_in_world, .run = run_save, .has_large_reply = true};

/* ---- world.history ---- */

/* What `page` holds: the world's id, the last record that was given, and the one to end with. */
static thk_buffer pack_bookmark(const StoredHistory *history) {
    thk_buffer bookmark = {0};
    thk_pack(&bookmark, thk_int(history->world));
    thk_pack(&bookmark, thk_uint(history->position));
    thk_pack(&bookmark, thk_uint(history->end));
    return bookmark;
}

static thk_status open_page(Call *call, const thk_params *params, StoredHistory *history) {
    Store *store = call->service->store;
    const World *world = call->world;
    if (params->page.kind == THK_NIL) {
        ImageInfo image;
        thk_status status =
            history_find_image(store, world->id, params->from_tick, &image, &call->error);
        if (status == THK_OK)
            *history = history_from_image(store, world->id, image, world->head.position);
        return status;
    }
    thk_cursor bookmark = cursor_over(params->page);
    uint64_t id, position, end;
    if (!thk_cursor_next_uint(&bookmark, &id) || !thk_cursor_next_uint(&bookmark, &position) ||
        !thk_cursor_next_uint(&bookmark, &end) || id != (uint64_t)world->id ||
        end > world->head.position)
        return thk_wire_fail(&call->error, THK_BAD_REQUEST,
                             "world.history: `page` is not a `next` of this world");
    *history = history_after(store, world->id, position, end);
    return THK_OK;
}

static thk_status read_page(StoredHistory *history, thk_buffer *entries, thk_error *error) {
    for (int count = 0; count < PAGE_ENTRIES && entries->size < PAGE_BYTES; count++) {
        Entry entry;
        if (history->history.next(&history->history, &entry, error)) return error->status;
        if (entry.kind == ENTRY_END) break;
        recording_add(entries, &entry);
    }
    return THK_OK;
}

static thk_status run_history(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    StoredHistory history = history_after(call->service->store, call->world->id, 0, 0);
    thk_buffer entries = {0};
    if (open_page(call, params, &history) == THK_OK &&
        read_page(&history, &entries, &call->error) == THK_OK) {
        thk_buffer next = pack_bookmark(&history);
        thk_entry result[] = {
            thk_pair("entries", bytes_of(entries)),
            thk_pair("next", history.position < history.end ? bytes_of(next) : thk_nil())};
        thk_pack(&call->reply, thk_map(result, THK_LENGTH(result)));
        thk_buffer_free(&next);
    }
    thk_buffer_free(&entries);
    history_free(&history);
    return call->error.status;
}

const MethodHandler world_history_handler = {.start = call_start_in_world, .run = run_history};
