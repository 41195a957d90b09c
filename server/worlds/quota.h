/* Keeps worlds within the limits on memory and disk. base/fair_share.h has the rule for sharing
 * them.
 *
 * The service's `memory_used` counts the brains, the worlds in memory with their stored replies,
 * and what running requests have been granted. With --in-memory it also counts each world's
 * history, as at least the size of the world, since the next image may need that. */
#ifndef THICKETD_QUOTA_H
#define THICKETD_QUOTA_H

#include "base/fair_share.h"
#include "worlds/service.h"

/* The memory that one call into the engine may take. */
typedef struct {
    Service *service;
    thk_workspace *workspace;
    size_t known_bytes; /* of the engine's world when the call begins; they are counted already */
    bool only_removes;  /* the call may use all that is free, since it makes room */
    bool adds_entities;
    uint64_t granted;
    thk_error refusal;
} MemoryGrant;

/* Limits the workspace's calls until memory_grant_end. The caller sets the members before
 * `granted`. */
void memory_grant_begin(MemoryGrant *grant);
/* Asks as the engine does. Growth in small steps passes the engine's own checks, so callers ask
 * once more at the end. */
bool memory_grant_allows(MemoryGrant *grant, size_t world_bytes, size_t scratch_bytes);
/* Lifts the limit, and gives the granted memory back. Returns `status`, or THK_LIMIT with its cause
 * in `error` if the grant has refused anything. */
thk_status memory_grant_end(MemoryGrant *grant, thk_status status, thk_error *error);

/* Counts `bytes` more in memory_used, for an owner that then holds `own_bytes`. If they don't fit,
 * this is THK_LIMIT, and the message calls them `what`. */
thk_status quota_take_memory(Service *service, uint64_t bytes, uint64_t own_bytes,
                             SharePurpose purpose, const char *what, thk_error *error);

/* Takes the memory that the world had when it was last in memory, unless it has that already. */
thk_status quota_take_for_rebuild(Service *service, World *world, thk_error *error);

/* From the world's mailbox: makes memory_used count what the world holds now. */
void quota_count_world(Service *service, World *world);

bool quota_is_memory_short(const Service *service);

/* THK_STORAGE if a world that has `stored_bytes` in the store may not add `bytes` more. */
thk_status quota_check_disk(const Service *service, uint64_t stored_bytes, uint64_t bytes,
                            SharePurpose purpose, thk_error *error);

/* THK_LIMIT if the daemon may not take another brain. */
thk_status quota_check_brain_count(const Service *service, thk_error *error);

/* Compiles a brain within the limits on source and memory. Returns NULL, with `error`, on failure.
 * `diagnostics` is as for source_compile. */
BrainVersion *quota_compile_brain(Service *service, thk_value name, thk_value source,
                                  thk_diagnostics *diagnostics, thk_error *error);

#endif
