#include "storage/history.h"

#include <inttypes.h>
#include <replay/bytes.h>

/* ---- Measuring and trimming ---- */

/* Sums up the images that fit, from the newest back. Returns the position of the oldest of them. */
static uint64_t summarize(const Store *store, thk_buffer list, uint64_t most_older_bytes,
                          ImageSummary *summary) {
    const ImageInfo *images = (const ImageInfo *)list.data;
    size_t count = list.size / sizeof *images, least_kept = store->persistence ? 2 : 1;
    *summary = (ImageSummary){0};
    if (count == 0) return 0;
    *summary = (ImageSummary){images[count - 1], .count = 1};
    for (uint64_t image_bytes = 0; summary->count < count; summary->count++) {
        const ImageInfo *older = &images[count - 1 - summary->count];
        uint64_t record_bytes = summary->newest.head.logged - older->head.logged;
        image_bytes += older->size;
        if (summary->count >= least_kept && image_bytes + record_bytes > most_older_bytes) break;
        summary->older_bytes = image_bytes + record_bytes;
        if (summary->count < least_kept) summary->fallback_bytes = record_bytes;
    }
    return images[count - summary->count].head.position;
}

thk_status history_summarize(Store *store, int64_t world, ImageSummary *summary, thk_error *error) {
    thk_buffer images = {0};
    thk_status status = store->methods->list_images(store, world, &images, error);
    if (status == THK_OK) summarize(store, images, UINT64_MAX, summary);
    thk_buffer_free(&images);
    return status;
}

thk_status history_trim(Store *store, int64_t world, uint64_t most_older_bytes,
                        ImageSummary *summary, thk_error *error) {
    thk_buffer images = {0};
    ImageSummary trimmed;
    thk_status status = store->methods->list_images(store, world, &images, error);
    if (status == THK_OK) {
        summarize(store, images, UINT64_MAX, summary);
        uint64_t oldest = summarize(store, images, most_older_bytes, &trimmed);
        status = store->methods->delete_before(store, world, oldest, error);
    }
    if (status == THK_OK) *summary = trimmed;
    thk_buffer_free(&images);
    return status;
}

thk_status history_find_image(Store *store, int64_t world, uint64_t tick, ImageInfo *image,
                              thk_error *error) {
    thk_buffer list = {0};
    thk_status status = store->methods->list_images(store, world, &list, error);
    const ImageInfo *images = (const ImageInfo *)list.data;
    size_t count = list.size / sizeof *images;
    while (count > 1 && images[count - 1].head.stats.ticks > tick) count--;
    if (count > 0) *image = images[count - 1];
    else if (status == THK_OK)
        status = thk_wire_fail(error, THK_NOT_FOUND, "the world has no stored image");
    thk_buffer_free(&list);
    return status;
}

/* ---- Reading ---- */

static thk_status read_image(StoredHistory *history, Entry *entry, thk_error *error) {
    Store *store = history->store;
    EntryBuffers *buffers = &history->buffers;
    if (store->methods->read_image(store, history->world, &history->image, buffers, error))
        return error->status;
    history->image.id = 0;
    *entry = (Entry){ENTRY_IMAGE, bytes_of(buffers->source), bytes_of(buffers->bytes)};
    return THK_OK;
}

static thk_status read_record(StoredHistory *history, Entry *entry, thk_error *error) {
    Store *store = history->store;
    uint64_t wanted = history->position + 1;
    LogRecord record = {0};
    thk_status status = store->methods->read_record(store, history->world, history->position,
                                                    &record, &history->buffers, error);
    if (status == THK_STORAGE) return status;
    if (record.head.position == wanted) {
        history->position = wanted;
        *entry = record.entry;
        return status;
    }
    history->position = status == THK_NOT_FOUND ? history->end : record.head.position - 1;
    return thk_wire_fail(error, THK_NOT_FOUND,
                         "record %" PRIu64 " of the history is no longer stored", wanted);
}

static thk_status next_entry(History *base, Entry *entry, thk_error *error) {
    StoredHistory *history = (StoredHistory *)base;
    *entry = (Entry){ENTRY_END};
    if (history->image.id) return read_image(history, entry, error);
    return history->position < history->end ? read_record(history, entry, error) : THK_OK;
}

StoredHistory history_from_image(Store *store, int64_t world, ImageInfo image, uint64_t end) {
    return (StoredHistory){{next_entry}, store, world, image, image.head.position, end};
}

StoredHistory history_after(Store *store, int64_t world, uint64_t position, uint64_t end) {
    return (StoredHistory){{next_entry}, store, world, .position = position, .end = end};
}

void history_free(StoredHistory *history) {
    thk_buffer_free(&history->buffers.source);
    thk_buffer_free(&history->buffers.bytes);
    thk_buffer_free(&history->buffers.searches);
}
