/* Finds the sleeping agents that depend on a place: on one entity, or on the members of a group
 * within a sphere.
 *
 * The index is a hash table of buckets. An entity has its own bucket. The spheres of one group and
 * of about one size form a layer, which is a grid. Each sphere is in the cell of its centre, and a
 * cell is twice as wide as the largest radius. So a point can be in the spheres of at most two
 * cells along each axis.
 *
 * An entry stays while its agent is awake, because the agent most often depends on the same places
 * when it next falls asleep. An entry is out of date once its stamp is not the agent's. */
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
    uint32_t group;      /* or ONE_ENTITY */
    uint32_t only_count; /* it is 1 if a change inside the sphere does not matter */
    union {
        uint64_t words[2];
        Sphere sphere;
        uint32_t slot;
    };
} Place;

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

/* How the index reaches the agents of its entries. */
typedef struct {
    struct Sleep *sleep;
    size_t work_left; /* in entries and cells */
} PlaceSearch;

void places_add(PlaceIndex *index, Heap *heap, const Place *place, LaneAddress agent,
                uint32_t stamp);

/* These two wake the agents that a change concerns. They return false if they have run out of work,
 * and then some of those agents may still sleep. */

bool places_wake_for_entity(PlaceIndex *index, PlaceSearch *search, uint32_t slot);
/* A member of the group has come (`before` is NULL), gone (`after` is NULL), or moved. The two are
 * the same if another of its values has changed. */
bool places_wake_for_member(PlaceIndex *index, PlaceSearch *search, uint32_t group,
                            const Shape *before, const Shape *after);

/* Deletes the entries that are out of date. */
void places_sweep(PlaceIndex *index, Heap *heap, const struct Sleep *sleep);
void places_free(PlaceIndex *index, Heap *heap);

#endif
