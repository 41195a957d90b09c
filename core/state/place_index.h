/* Finds the sleeping agents that depend on a place: on one entity, or on the members of a group
 * within a sphere.
 *
 * The index is a hash table of buckets. An entity has its own bucket. The spheres of one group and
 * of about one size form a layer, which is a grid. Each sphere is in the cell of its centre, and a
 * cell is twice as wide as the largest radius. So a point can be in the spheres of at most two
 * cells along each axis.
 *
 * An entry stays while its agent is awake, because the agent most often depends on the same places
 * when it next falls asleep. An entry is out of date once its stamp is not the agent's. Such
 * entries are deleted when their bucket is full, and by a sweep when there are many. */
#ifndef THICKET_STATE_PLACE_INDEX_H
#define THICKET_STATE_PLACE_INDEX_H

#include "base/idmap.h"
#include "geometry/shape.h"
#include "state/blocks.h"

#define ONE_ENTITY UINT32_MAX
/* A sphere's coordinates and radius add up to less than this. */
#define LARGEST_PLACE 1e30

typedef struct {
    float centre[VEC_WIDTH], radius;
} Sphere;

typedef struct {
    uint32_t group; /* or ONE_ENTITY */
    /* It is 1 if only coming and going matter: a member crosses the edge of the sphere, or the
     * entity is removed, changes its tags or moves beyond LARGEST_PLACE. */
    uint32_t only_count;
    union {
        uint64_t words[2];
        Sphere sphere;
        uint32_t slot;
    };
} Place;

/* An agent's places of each kind are replaced apart. So a new target leaves its spheres alone. */
typedef enum { PLACE_SPHERE, PLACE_ENTITY, PLACE_KINDS } PlaceKind;

static inline PlaceKind place_kind(const Place *place) {
    return place->group == ONE_ENTITY ? PLACE_ENTITY : PLACE_SPHERE;
}

static inline bool places_equal(const Place *a, const Place *b) {
    return a->group == b->group && a->only_count == b->only_count &&
           (a->group == ONE_ENTITY ? a->slot == b->slot
                                   : a->words[0] == b->words[0] && a->words[1] == b->words[1]);
}

static inline uint64_t place_hash(uint64_t hash, const Place *place) {
    hash = hash_add(hash, (uint64_t)place->group << 1 | place->only_count);
    return place->group == ONE_ENTITY ? hash_add(hash, place->slot)
                                      : hash_add(hash_add(hash, place->words[0]), place->words[1]);
}

typedef struct {
    IdMap buckets;
    IdMap layers; /* from a group to the first of its layers */
    size_t entry_count;
} PlaceIndex;

/* It has the index, and the agents' stamps. */
struct Sleep;

/* `replaces` says that the agent has had other places, which are now out of date. */
void places_add(struct Sleep *sleep, Heap *heap, const Place *place, LaneAddress agent,
                uint32_t stamp, bool replaces);

typedef struct {
    double low[VEC_WIDTH], high[VEC_WIDTH];
} Extent;

/* A change to one entity, or to one member of a group. */
typedef struct {
    uint32_t group; /* or ONE_ENTITY */
    uint32_t slot;
    bool is_removal;      /* it concerns the places of the entity that have `only_count` */
    bool stays_a_point;   /* it is a member before and after, and has no boundary */
    Extent before, after; /* the same twice for a member that has come or gone */
} PlaceChange;

/* A member of the group has come or gone (`after` is NULL), or has moved. The two shapes are the
 * same if another of its values has changed. */
void place_change_of_member(PlaceChange *change, uint32_t group, const Shape *before,
                            const Shape *after);

enum { MOST_PLACE_CHANGES = 16 };

/* Wakes the agents that these changes concern. It takes several, so that their cache misses
 * overlap. Returns one bit for each change for which it has run out of work. Some of the agents
 * that such a change concerns may still sleep. */
uint32_t places_wake(struct Sleep *sleep, const PlaceChange *changes, size_t count);

/* Deletes the entries that are out of date. */
void places_sweep(PlaceIndex *index, Heap *heap, const struct Sleep *sleep);
void places_free(PlaceIndex *index, Heap *heap);

#endif
