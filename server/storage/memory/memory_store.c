#include "storage/memory/memory_store.h"

#include <replay/bytes.h>
#include <stdlib.h>
#include <thicket/wire/hash_map.h>
#include <utlist.h>
#include <uv.h>

/* A brain's source, which many images and reloads share. */
typedef struct {
    int64_t id;
    size_t references;
    thk_buffer bytes;
    UT_hash_handle hh;
} Source;

typedef struct Image Image;
struct Image {
    ImageInfo info;
    Source *source;
    thk_buffer snapshot;
    Image *prev, *next;
};

/* Memory for a row of one world's records. A record that is larger gets a block of its own. */
enum { BLOCK_BYTES = 4096, CACHE_LINE_BYTES = 64 };
typedef struct {
    size_t references; /* one for each record, and one while it is the world's `block` */
    size_t used, capacity;
    _Alignas(max_align_t) char bytes[];
} Block;

typedef struct {
    Block *block;
    LogRecord record; /* its entry points at `bytes`, or into `source` */
    Source *source;   /* NULL for a tick */
    char bytes[];
} Record;

typedef struct {
    int64_t id;
    uv_mutex_t lock;    /* guards the images and the records */
    Image *images;      /* oldest first */
    thk_buffer records; /* of pointers to Record, by position */
    Block *block;       /* takes the next record if that fits; may be NULL */
    UT_hash_handle hh;
} WorldHistory;

typedef struct {
    Store base; /* must be first: callbacks cast it to this struct */
    _Atomic int64_t last_id;
    uv_rwlock_t worlds_lock; /* held for reading while any world is in use */
    WorldHistory *worlds;
    uv_mutex_t sources_lock;
    Source *sources;
} MemoryStore;

/* ---- Sources ---- */

static Source *retain_source(MemoryStore *store, const StoredBrain *brain) {
    uv_mutex_lock(&store->sources_lock);
    Source *source;
    HASH_FIND(hh, store->sources, &brain->source_id, sizeof brain->source_id, source);
    if (!source) {
        source = thk_wire_allocate(sizeof *source);
        source->id = brain->source_id;
        copy_bytes(&source->bytes, brain->source);
        HASH_ADD(hh, store->sources, id, sizeof source->id, source);
    }
    source->references++;
    uv_mutex_unlock(&store->sources_lock);
    return source;
}

static void release_source(MemoryStore *store, Source *source) {
    if (!source) return;
    uv_mutex_lock(&store->sources_lock);
    if (--source->references == 0) {
        HASH_DEL(store->sources, source);
        thk_buffer_free(&source->bytes);
        free(source);
    }
    uv_mutex_unlock(&store->sources_lock);
}

/* ---- The memory of records ---- */

static void release_block(Block *block) {
    if (block && --block->references == 0) free(block);
}

/* Sets only the record's `block`. */
static Record *allocate_record(WorldHistory *world, size_t extra_bytes) {
    const size_t alignment = _Alignof(Record);
    size_t size = (sizeof(Record) + extra_bytes + alignment - 1) / alignment * alignment;
    Block *block = world->block;
    if (!block || block->capacity - block->used < size) {
        bool is_shared = size <= BLOCK_BYTES / 4;
        size_t capacity = is_shared ? BLOCK_BYTES : size;
        block = thk_wire_reallocate(NULL, sizeof *block + capacity);
        *block = (Block){.references = is_shared, .capacity = capacity};
        if (is_shared) {
            release_block(world->block);
            world->block = block;
        }
    }
    Record *record = (Record *)(block->bytes + block->used);
    block->used += size;
    block->references++;
    /* The next record is probably as large. Its memory has been unused for long, and loads slowly.
     */
    for (size_t at = block->used; at < block->used + size && at < block->capacity;
         at += CACHE_LINE_BYTES)
        __builtin_prefetch(block->bytes + at);
    record->block = block;
    return record;
}

/* ---- One world's history ---- */

/* Returns NULL if the world has been erased. Otherwise unlock_world must follow. */
static WorldHistory *lock_world(Store *base, int64_t id) {
    MemoryStore *store = (MemoryStore *)base;
    uv_rwlock_rdlock(&store->worlds_lock);
    WorldHistory *world;
    HASH_FIND(hh, store->worlds, &id, sizeof id, world);
    if (world) uv_mutex_lock(&world->lock);
    else uv_rwlock_rdunlock(&store->worlds_lock);
    return world;
}

static void unlock_world(Store *base, WorldHistory *world) {
    uv_mutex_unlock(&world->lock);
    uv_rwlock_rdunlock(&((MemoryStore *)base)->worlds_lock);
}

static Record **records_of(const WorldHistory *world) { return (Record **)world->records.data; }

static size_t record_count(const WorldHistory *world) {
    return world->records.size / sizeof(Record *);
}

/* The index of the first record after `position`. */
static size_t index_after(const WorldHistory *world, uint64_t position) {
    size_t low = 0, high = record_count(world);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (records_of(world)[middle]->record.head.position <= position) low = middle + 1;
        else high = middle;
    }
    return low;
}

static void delete_history(MemoryStore *store, WorldHistory *world, uint64_t position) {
    while (world->images && world->images->info.head.position < position) {
        Image *oldest = world->images;
        DL_DELETE(world->images, oldest);
        release_source(store, oldest->source);
        thk_buffer_free(&oldest->snapshot);
        free(oldest);
    }
    size_t count = index_after(world, position);
    if (count == 0) return;
    for (size_t i = 0; i < count; i++) {
        release_source(store, records_of(world)[i]->source);
        release_block(records_of(world)[i]->block);
    }
    world->records.size -= count * sizeof(Record *);
    memmove(records_of(world), records_of(world) + count, world->records.size);
}

/* `brain` is the one that a reload gives its world, or NULL for ticks. */
static void add_records(Store *store, const LogRecord *records, const StoredBrain *brain) {
    for (const LogRecord *record = records; record; record = record->next) {
        WorldHistory *world = lock_world(store, record->world);
        if (!world) continue;
        const Entry *entry = &record->entry;
        Record *copy = allocate_record(world, (size_t)entry->bytes.count + entry->searches.count);
        copy->record = *record;
        copy->source = brain ? retain_source((MemoryStore *)store, brain) : NULL;
        copy->record.entry.source = brain ? bytes_of(copy->source->bytes) : thk_nil();
        copy->record.entry.bytes = place_bytes(copy->bytes, entry->bytes);
        copy->record.entry.searches =
            place_bytes(copy->bytes + entry->bytes.count, entry->searches);
        thk_buffer_append(&world->records, &copy, sizeof copy);
        unlock_world(store, world);
    }
}

/* ---- Changes ---- */

static thk_status put_brain(Store *store, StoredBrain *brain, const LogRecord *reloads,
                            thk_error *error) {
    (void)error;
    brain->source_id = ++((MemoryStore *)store)->last_id;
    add_records(store, reloads, brain);
    return THK_OK;
}

static thk_status add_ticks(Store *store, const LogRecord *ticks, thk_error *error) {
    (void)error;
    add_records(store, ticks, NULL);
    return THK_OK;
}

static thk_status add_images(Store *base, NewImage *images, size_t count, thk_error *error) {
    (void)error;
    MemoryStore *store = (MemoryStore *)base;
    for (NewImage *added = images; added < images + count; added++) {
        WorldHistory *world = lock_world(base, added->world);
        if (!world) continue;
        Image *image = thk_wire_allocate(sizeof *image);
        *image = (Image){{++store->last_id, added->head, added->snapshot.size},
                         retain_source(store, added->brain),
                         added->snapshot};
        added->snapshot = (thk_buffer){0};
        DL_APPEND(world->images, image);
        unlock_world(base, world);
    }
    return THK_OK;
}

static thk_status add_world(Store *base, thk_value name, StoredBrain *brain, NewImage *image,
                            thk_error *error) {
    (void)name;
    MemoryStore *store = (MemoryStore *)base;
    if (!brain->source_id) brain->source_id = ++store->last_id;
    WorldHistory *world = thk_wire_allocate(sizeof *world);
    image->world = world->id = ++store->last_id;
    if (uv_mutex_init(&world->lock)) thk_wire_out_of_memory();
    uv_rwlock_wrlock(&store->worlds_lock);
    HASH_ADD(hh, store->worlds, id, sizeof world->id, world);
    uv_rwlock_wrunlock(&store->worlds_lock);
    return add_images(base, image, 1, error);
}

static thk_status erase_world(Store *base, int64_t id, thk_error *error) {
    (void)error;
    MemoryStore *store = (MemoryStore *)base;
    uv_rwlock_wrlock(&store->worlds_lock);
    WorldHistory *world;
    HASH_FIND(hh, store->worlds, &id, sizeof id, world);
    if (world) HASH_DEL(store->worlds, world);
    uv_rwlock_wrunlock(&store->worlds_lock);
    if (!world) return THK_OK;
    delete_history(store, world, UINT64_MAX);
    release_block(world->block);
    thk_buffer_free(&world->records);
    uv_mutex_destroy(&world->lock);
    free(world);
    return THK_OK;
}

static thk_status delete_before(Store *store, int64_t id, uint64_t position, thk_error *error) {
    (void)error;
    WorldHistory *world = lock_world(store, id);
    if (!world) return THK_OK;
    delete_history((MemoryStore *)store, world, position);
    unlock_world(store, world);
    return THK_OK;
}

/* ---- Reading ---- */

static thk_status fail_as_deleted(thk_error *error) {
    return thk_wire_fail(error, THK_NOT_FOUND, "that part of the history is no longer kept");
}

static thk_status list_images(Store *store, int64_t id, thk_buffer *images, thk_error *error) {
    (void)error;
    images->size = 0;
    WorldHistory *world = lock_world(store, id);
    if (!world) return THK_OK;
    for (const Image *image = world->images; image; image = image->next)
        thk_buffer_append(images, &image->info, sizeof image->info);
    unlock_world(store, world);
    return THK_OK;
}

static thk_status read_image(Store *store, int64_t id, const ImageInfo *info, EntryBuffers *buffers,
                             thk_error *error) {
    WorldHistory *world = lock_world(store, id);
    if (!world) return fail_as_deleted(error);
    const Image *image;
    DL_SEARCH_SCALAR(world->images, image, info.id, info->id);
    if (image) {
        copy_bytes(&buffers->source, bytes_of(image->source->bytes));
        copy_bytes(&buffers->bytes, bytes_of(image->snapshot));
    }
    unlock_world(store, world);
    return image ? THK_OK : fail_as_deleted(error);
}

static thk_status read_record(Store *store, int64_t id, uint64_t position, LogRecord *record,
                              EntryBuffers *buffers, thk_error *error) {
    WorldHistory *world = lock_world(store, id);
    if (!world) return fail_as_deleted(error);
    size_t index = index_after(world, position);
    bool is_found = index < record_count(world);
    if (is_found) {
        *record = records_of(world)[index]->record;
        record->entry.source = copy_bytes(&buffers->source, record->entry.source);
        record->entry.bytes = copy_bytes(&buffers->bytes, record->entry.bytes);
        record->entry.searches = copy_bytes(&buffers->searches, record->entry.searches);
    }
    unlock_world(store, world);
    return is_found ? THK_OK : fail_as_deleted(error);
}

/* ---- Opening and closing ---- */

static void close_store(Store *base, bool is_settled) {
    (void)is_settled;
    MemoryStore *store = (MemoryStore *)base;
    while (store->worlds) erase_world(base, store->worlds->id, NULL);
    uv_rwlock_destroy(&store->worlds_lock);
    uv_mutex_destroy(&store->sources_lock);
    free(store);
}

Store *memory_store_open(void) {
    static const StoreMethods methods = {.close = close_store,
                                         .put_brain = put_brain,
                                         .add_world = add_world,
                                         .erase_world = erase_world,
                                         .add_ticks = add_ticks,
                                         .add_images = add_images,
                                         .delete_before = delete_before,
                                         .list_images = list_images,
                                         .read_image = read_image,
                                         .read_record = read_record};
    MemoryStore *store = thk_wire_allocate(sizeof *store);
    store->base.methods = &methods;
    store->base.capacity_bytes = INT64_MAX;
    if (uv_rwlock_init(&store->worlds_lock) || uv_mutex_init(&store->sources_lock))
        thk_wire_out_of_memory();
    return &store->base;
}
