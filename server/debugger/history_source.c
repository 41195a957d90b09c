#include "debugger/history_source.h"

#include <replay/archive.h>
#include <thicket/wire/file.h>

#include "storage/memory/memory_store.h"

void history_source_clear(HistorySource *source) {
    keyframes_drop_before(&source->keyframes, UINT64_MAX);
    if (source->is_recording) source->store->methods->close(source->store, true);
    *source = (HistorySource){0};
}

/* ---- A world of the daemon ---- */

typedef struct {
    Service *service;
    thk_value name;
    int64_t world_id;
    LogPosition head;
    thk_error error;
} WorldLookup;

static void look_up_on_loop(LoopCall *call) {
    WorldLookup *lookup = call->context;
    World *world = catalog_find_world(&lookup->service->catalog, lookup->name, &lookup->error);
    if (world) {
        lookup->world_id = world->id;
        lookup->head = world->head;
        checkpointer_note_watcher(world);
    }
    loop_call_finish(call);
}

thk_status history_source_follow(HistorySource *source, Service *service, LoopCalls *loop_calls,
                                 thk_value world, thk_error *error) {
    WorldLookup lookup = {service, world};
    loop_call_run(loop_calls, look_up_on_loop, &lookup);
    if (lookup.error.status) return (*error = lookup.error).status;
    if (lookup.world_id != source->world_id) history_source_clear(source);
    source->store = service->store;
    source->world_id = lookup.world_id;
    source->last = lookup.head.stats.ticks;
    source->world_bytes = lookup.head.stats.bytes;
    source->end = lookup.head.position;

    ImageInfo oldest;
    if (history_find_image(source->store, source->world_id, 0, &oldest, error))
        return error->status;
    source->first = oldest.head.stats.ticks;
    if (source->first > source->last)
        return thk_wire_fail(error, THK_LIMIT,
                             "the world's history is trimmed as fast as it grows");
    keyframes_drop_before(&source->keyframes, source->first);
    return THK_OK;
}

/* ---- A recording ---- */

static thk_status copy_entry(HistorySource *source, Entry entry, thk_error *error) {
    Store *store = source->store;
    StoredBrain brain = {.source = entry.source};
    if (entry.kind == ENTRY_IMAGE) {
        NewImage image = {.brain = &brain};
        copy_bytes(&image.snapshot, entry.bytes);
        thk_status status = store->methods->add_world(store, thk_nil(), &brain, &image, error);
        source->world_id = image.world;
        return status;
    }
    LogRecord record = {source->world_id, {++source->end}, entry};
    if (entry.kind == ENTRY_RELOAD) return store->methods->put_brain(store, &brain, &record, error);
    source->last++;
    return store->methods->add_ticks(store, &record, error);
}

static thk_status copy_entries(HistorySource *source, History *history, thk_error *error) {
    for (;;) {
        Entry entry;
        if (history_read(history, source->world_id == 0, &entry, error)) return error->status;
        if (entry.kind == ENTRY_END) return THK_OK;
        if (copy_entry(source, entry, error)) return error->status;
    }
}

thk_status history_source_read_recording(HistorySource *source, const char *path,
                                         thk_error *error) {
    enum { MOST_MEBIBYTES = 4095 };
    *source = (HistorySource){memory_store_open(), .is_recording = true};
    thk_buffer file = {0};
    Recording recording;
    bool has_failed = thk_file_read(path, MOST_MEBIBYTES, &file, error) ||
                      recording_open(&recording, file.data, file.size, error) ||
                      copy_entries(source, &recording.history, error);
    thk_buffer_free(&file);
    return has_failed ? error->status : THK_OK;
}
