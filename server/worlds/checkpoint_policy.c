#include "worlds/checkpoint_policy.h"

#include "worlds/quota.h"

#define SECOND_NS UINT64_C(1000000000)

/* A world stands still while it is saved. If it can, it spends at most a twentieth of its time on
 * that, and fewer than one tick in 256 waits for it. */
enum { REPLAY_PER_SAVE = 20, RECORDS_PER_IMAGE = 256 };

/* To keep to that, the records since the last image may grow to this many times that image, or with
 * --in-memory this many times the world. A world that is saved quickly does not need this. */
enum { RECORD_BYTES_PER_SAVED_BYTE = 8, QUICK_SAVE_NS = 200 * 1000 };

/* When the disk is short, a world's history takes no more than this part of what is free. */
enum { FREE_BYTES_PER_HISTORY_BYTE = 16 };

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t most(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* History takes at most half of what can be stored, which leaves room for the worlds themselves. */
static uint64_t share_of_disk(const Service *service) {
    uint64_t capacity = service->store->capacity_bytes, used = service->store->used_bytes;
    uint64_t share = capacity / 2 / most(service->catalog.world_count, 1);
    if (!share_is_short(capacity, used)) return share;
    return least(share, (capacity - least(used, capacity)) / FREE_BYTES_PER_HISTORY_BYTE);
}

static uint64_t allowance(const Service *service) {
    return least(share_of_disk(service), service->config.limits.history_bytes);
}

/* An image is wanted when the recent records take `usual` bytes, and forced at `forced` bytes. */
typedef struct {
    uint64_t usual, forced;
} RecordBounds;

static RecordBounds record_bounds(const Service *service, const World *world) {
    const CheckpointState *state = &world->checkpoints;
    uint64_t world_bytes = world->head.stats.bytes, quarter = allowance(service) / 4;
    bool is_persistent = service->store->persistence != NULL;
    uint64_t generous =
        RECORD_BYTES_PER_SAVED_BYTE * (is_persistent ? state->images.newest.size : world_bytes);
    uint64_t forced = state->save_ns < QUICK_SAVE_NS
                          ? quarter
                          : least(share_of_disk(service) / 4, most(2 * quarter, generous));
    if (is_persistent) return (RecordBounds){quarter, forced};
    return (RecordBounds){
        world_bytes, least(forced, quota_is_memory_short(service) ? world_bytes / 2 : generous)};
}

bool policy_is_image_due(const Service *service, const World *world) {
    const CheckpointState *state = &world->checkpoints;
    if (world->published.health.condition != WORLD_USABLE) return false;
    if (state->needs_two_images) return true;
    bool is_cheap = state->replay_ns >= REPLAY_PER_SAVE * state->save_ns;
    if (is_cheap && state->replay_ns >= MOST_REPLAY_NS) return true;

    uint64_t bytes = recent_bytes(world);
    if (bytes < state->images.newest.size || !lacks_image(world)) return false;
    RecordBounds bounds = record_bounds(service, world);
    uint64_t records = world->head.position - state->images.newest.head.position;
    return bytes >= bounds.forced ||
           (bytes >= bounds.usual && is_cheap && records >= RECORDS_PER_IMAGE);
}

uint64_t policy_most_older_bytes(const Service *service, const World *world) {
    bool keeps_history =
        service->store->persistence ||
        (uv_hrtime() < world->checkpoints.watched_until && !quota_is_memory_short(service));
    return keeps_history ? allowance(service) / 4 * 3 : 0;
}

bool policy_wants_spare(const Service *service, const World *world) {
    const ImageSummary *images = &world->checkpoints.images;
    return service->store->persistence &&
           (images->count < 2 ||
            (!world->published.is_resident &&
             images->fallback_bytes > most(allowance(service), images->newest.size)));
}

bool policy_needs_cleanup(const Service *service, const World *world) {
    const ImageSummary *images = &world->checkpoints.images;
    if (world->published.health.condition != WORLD_USABLE) return false;
    bool can_trim = images->count > (service->store->persistence ? 2 : 1);
    return (lacks_image(world) && !world->published.is_resident) ||
           policy_is_image_due(service, world) || policy_wants_spare(service, world) ||
           (can_trim && images->older_bytes > policy_most_older_bytes(service, world));
}

bool policy_wants_compaction(const Service *service, const World *world) {
    const thk_world_stats *stats = &world->head.stats;
    if (2 * stats->entities >= world->checkpoints.most_entities) return false;
    return 2 * stats->bytes > (uint64_t)service->config.limits.world_mebibytes * MIB ||
           (stats->bytes > (uint64_t)64 * KIB && quota_is_memory_short(service));
}

uint64_t policy_idle_ns(const Service *service) {
    if (!service->store->persistence) return UINT64_MAX;
    return (quota_is_memory_short(service) ? 1 : service->config.limits.idle_seconds) * SECOND_NS;
}
