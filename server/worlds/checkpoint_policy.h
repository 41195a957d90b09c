/* When a world gets an image, how much history it keeps, and when it leaves memory. These run on
 * the loop. */
#ifndef THICKETD_CHECKPOINT_POLICY_H
#define THICKETD_CHECKPOINT_POLICY_H

#include "worlds/service.h"

/* An image is due once replaying would take this long. That bounds a recovery, the undoing of a
 * tick, and the debugger's jump to any stored tick. */
#define MOST_REPLAY_NS UINT64_C(250000000)
enum { READ_RECORD_NS = 10000 };

/* Whether the world has records since its newest image. */
static inline bool lacks_image(const World *world) {
    return world->head.position != world->checkpoints.images.newest.head.position;
}

/* The size of those records. */
static inline uint64_t recent_bytes(const World *world) {
    return world->head.logged - world->checkpoints.images.newest.head.logged;
}

bool policy_is_image_due(const Service *service, const World *world);

/* How much history may stay before the world's newest image. */
uint64_t policy_most_older_bytes(const Service *service, const World *world);

/* Whether a world that nobody uses should get a second image at its head: because it has only one,
 * or so that the records since its older image can go. */
bool policy_wants_spare(const Service *service, const World *world);

/* Whether the background should write an image of the world, or trim its history. */
bool policy_needs_cleanup(const Service *service, const World *world);

/* A world keeps the memory of removed entities, and gives it back by leaving memory. This says
 * whether that is worth doing now. */
bool policy_wants_compaction(const Service *service, const World *world);

/* How long an unused world stays in memory. */
uint64_t policy_idle_ns(const Service *service);

#endif
