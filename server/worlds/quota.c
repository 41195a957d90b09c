#include "worlds/quota.h"

#include <replay/source.h>

static uint64_t memory_limit(const Service *service) {
    return (uint64_t)service->config.limits.memory_mebibytes * MIB;
}

/* The last sixteenth of a limit is for small worlds alone. A world is small if it holds at most a
 * thousandth of the limit, or an equal part of that sixteenth. */
static bool fits(const Service *service, uint64_t limit, uint64_t total, uint64_t own,
                 SharePurpose purpose) {
    uint64_t reserve = limit / 16;
    bool is_small = own <= limit / 1024 || own <= reserve / (service->catalog.world_count + 1);
    if (is_small) return total <= limit;
    return total + reserve <= limit && share_allows(limit, total, own, purpose);
}

/* ---- Memory ---- */

/* What an engine's world of this size counts as. */
static uint64_t with_image(const Service *service, uint64_t bytes) {
    return service->store->persistence ? bytes : 2 * bytes;
}

static thk_status refuse_memory(const Service *service, const char *what, uint64_t own_bytes,
                                thk_error *error) {
    return thk_wire_fail(error, THK_LIMIT,
                         "%s (%.1f MiB) exceeds its share of the limit memory_mebibytes (%u); "
                         "remove entities or worlds, or raise the limit",
                         what, (double)own_bytes / MIB, service->config.limits.memory_mebibytes);
}

thk_status quota_take_memory(Service *service, uint64_t bytes, uint64_t own_bytes,
                             SharePurpose purpose, const char *what, thk_error *error) {
    uint64_t total = atomic_fetch_add(&service->memory_used, bytes) + bytes;
    if (fits(service, memory_limit(service), total, own_bytes, purpose)) return THK_OK;
    service->memory_used -= bytes;
    return refuse_memory(service, what, own_bytes, error);
}

bool memory_grant_allows(MemoryGrant *grant, size_t world_bytes, size_t scratch_bytes) {
    Service *service = grant->service;
    const Limits *limits = &service->config.limits;
    size_t earlier = grant->known_bytes;
    uint64_t most = (uint64_t)limits->world_mebibytes * MIB;
    if (most < earlier) most = earlier; /* the limit has been lowered */
    if (world_bytes > most || scratch_bytes > most) {
        REFUSE_OVER_LIMIT(&grant->refusal, limits, world_mebibytes,
                          world_bytes > most ? "the world's memory"
                                             : "the memory that this request needs");
        return false;
    }

    uint64_t growth = world_bytes > grant->known_bytes ? world_bytes - grant->known_bytes : 0;
    uint64_t wanted = with_image(service, growth) + scratch_bytes;
    uint64_t added = wanted - grant->granted;
    uint64_t total = atomic_fetch_add(&service->memory_used, added) + added;
    uint64_t own = with_image(service, world_bytes), limit = memory_limit(service);
    grant->granted = wanted;
    if (grant->only_removes && total <= limit) return true;
    SharePurpose purpose = grant->adds_entities ? FOR_ADDITIONS : FOR_GROWTH;
    if ((world_bytes <= earlier || fits(service, limit, total - scratch_bytes, own, purpose)) &&
        (wanted == 0 || fits(service, limit, total, own + scratch_bytes, FOR_UPKEEP)))
        return true;
    refuse_memory(service, "the world's memory", own + scratch_bytes, &grant->refusal);
    return false;
}

static bool check_for_engine(void *context, size_t world_bytes, size_t scratch_bytes) {
    return memory_grant_allows(context, world_bytes, scratch_bytes);
}

void memory_grant_begin(MemoryGrant *grant) {
    thk_workspace_limit_memory(grant->workspace, check_for_engine, grant);
}

thk_status memory_grant_end(MemoryGrant *grant, thk_status status, thk_error *error) {
    thk_workspace_limit_memory(grant->workspace, NULL, NULL);
    if (grant->granted) grant->service->memory_used -= grant->granted;
    return grant->refusal.status ? (*error = grant->refusal).status : status;
}

/* A world that is beyond a lowered limit counts as only this much, so small worlds keep their room.
 */
static uint64_t at_most_largest(const Service *service, uint64_t bytes, SharePurpose purpose) {
    uint64_t largest = memory_limit(service) - memory_limit(service) / purpose;
    return bytes < largest ? bytes : largest;
}

thk_status quota_take_for_rebuild(Service *service, World *world, thk_error *error) {
    uint64_t bytes =
        at_most_largest(service, with_image(service, world->head.stats.bytes), FOR_ADDITIONS);
    if (bytes <= world->counted_bytes) return THK_OK;
    if (quota_take_memory(service, bytes - world->counted_bytes, bytes, FOR_UPKEEP,
                          "bringing the world back into memory", error))
        return error->status;
    world->counted_bytes = bytes;
    return THK_OK;
}

void quota_count_world(Service *service, World *world) {
    uint64_t state = world->live.state ? thk_world_get_stats(world->live.state).bytes : 0;
    uint64_t bytes = state + world->live.resend.bytes, history = world->stored_bytes;
    if (!service->store->persistence) bytes += history > state ? history : state;
    bytes = at_most_largest(service, bytes, FOR_GROWTH);
    if (bytes != world->counted_bytes) service->memory_used += bytes - world->counted_bytes;
    world->counted_bytes = bytes;
}

bool quota_is_memory_short(const Service *service) {
    return share_is_short(memory_limit(service), service->memory_used);
}

/* ---- Disk ---- */

thk_status quota_check_disk(const Service *service, uint64_t stored_bytes, uint64_t bytes,
                            SharePurpose purpose, thk_error *error) {
    const Store *store = service->store;
    uint64_t capacity = store->capacity_bytes;
    uint32_t mebibytes = service->config.limits.disk_mebibytes;
    if (fits(service, capacity, store->used_bytes + bytes, stored_bytes + bytes, purpose))
        return THK_OK;
    if (capacity < (uint64_t)mebibytes * MIB)
        return thk_wire_fail(error, THK_STORAGE,
                             "the disk is full, apart from the room that is kept for small worlds");
    return thk_wire_fail(error, THK_STORAGE,
                         "the world's data exceeds its share of the limit disk_mebibytes (%u)",
                         mebibytes);
}

/* ---- Brains ---- */

thk_status quota_check_brain_count(const Service *service, thk_error *error) {
    const Limits *limits = &service->config.limits;
    if (HASH_COUNT(service->catalog.brains) < limits->brains) return THK_OK;
    return REFUSE_OVER_LIMIT(error, limits, brains, "another brain");
}

typedef struct {
    Service *service;
    uint64_t taken;
    thk_error refusal;
} CompilerMemory;

static bool check_for_compiler(void *context, size_t brain_bytes, size_t scratch_bytes) {
    CompilerMemory *memory = context;
    uint64_t bytes = brain_bytes + scratch_bytes;
    if (bytes <= memory->taken) return true;
    if (quota_take_memory(memory->service, bytes - memory->taken, bytes, FOR_UPKEEP,
                          "compiling the brain", &memory->refusal))
        return false;
    memory->taken = bytes;
    return true;
}

BrainVersion *quota_compile_brain(Service *service, thk_value name, thk_value source,
                                  thk_diagnostics *diagnostics, thk_error *error) {
    const Limits *limits = &service->config.limits;
    if (source_size(source) > limits->source_bytes) {
        REFUSE_OVER_LIMIT(error, limits, source_bytes, "the brain's source");
        return NULL;
    }
    CompilerMemory memory = {service};
    thk_brain *compiled = source_compile_within(service->plugins->registry, source,
                                                check_for_compiler, &memory, diagnostics, error);
    service->memory_used -= memory.taken;
    if (memory.refusal.status) *error = memory.refusal;
    if (!compiled) return NULL;
    BrainVersion *version = brain_version_create(name, source, compiled, &service->memory_used);
    if (share_allows(memory_limit(service), service->memory_used, version->memory_bytes,
                     FOR_UPKEEP))
        return version;
    refuse_memory(service, "the compiled brain", version->memory_bytes, error);
    brain_version_release(version);
    return NULL;
}
