/* The definition of GroupCache. Code that runs while agents think must not include this header,
 * except for groups.c and spatial_index.c. */
#ifndef THICKET_STATE_GROUP_CACHE_H
#define THICKET_STATE_GROUP_CACHE_H

#include "state/world.h"

struct GroupCache {
    thk_world *world;
    size_t followers;        /* the sum over all groups */
    uint64_t *followed_tags; /* one bit per tag */
};

#endif
