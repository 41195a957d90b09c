/* The definition of GroupCache. Code that runs while agents think must not include this header,
 * except for groups.c, group_readers.c and spatial_index.c. */
#ifndef THICKET_STATE_GROUP_CACHE_H
#define THICKET_STATE_GROUP_CACHE_H

#include "state/world.h"

enum { MOST_GRIDS = 8 };

/* What readers have read of one group. */
typedef struct {
    /* These have one bit for each of the last 32 refreshes, and bit 0 is the latest. For example,
     * `list` is 0b101 if the list was read after the latest refresh, and two refreshes earlier. */
    uint32_t list, grids, boxes, bounded_boxes;
    uint32_t unedited_boxes; /* the fuel of a search depended on the shape of the tree */
    /* The rest is since the latest refresh. */
    size_t reach_count;
    double reaches[MOST_GRIDS]; /* of the grids */
    size_t sample_count;        /* for the world's NearestIndex */
    double sample_bits;
} GroupUse;

static inline void group_use_add_reach(GroupUse *use, double reach) {
    for (size_t i = 0; i < use->reach_count; i++) {
        if (use->reaches[i] == reach) return;
    }
    if (use->reach_count < MOST_GRIDS) use->reaches[use->reach_count++] = reach;
}

struct GroupCache {
    thk_world *world;
    size_t followers;        /* the sum over all groups */
    uint64_t *followed_tags; /* one bit per tag */
    GroupUse *uses;          /* per group; NULL until the first refresh */
    Heap *objects, *buffers; /* for lists, and for indexes */
    Group *own_groups;       /* NULL unless this is a reader: what it has built for itself */
};

#endif
