/* A tree of bounding boxes. It serves searches for the nearest entities, and searches among
 * entities that have boundaries. A box is split only when a search first enters it, so a few
 * searches cost no more than a few linear scans. */
#ifndef THICKET_GEOMETRY_BOX_TREE_H
#define THICKET_GEOMETRY_BOX_TREE_H

#include "geometry/query_results.h"

/* All zero is an empty tree that has not been built. */
typedef struct {
    bool is_built;
    struct BoxItem *items;
    struct BoxNode *nodes;
    size_t item_count, item_capacity, node_count, node_capacity;
} BoxTree;

void boxes_build(BoxTree *tree, Heap *heap, const Entities *entities, const Object *members,
                 bool boundaries_only);
void boxes_free(BoxTree *tree, Heap *heap);

/* Adds to `results`, in no order, at least the `most` nearest entities within the probe's radius.
 * `results` must start empty, unless `most` is SIZE_MAX. */
void boxes_search(BoxTree *tree, Heap *heap, const Entities *entities, const Probe *probe,
                  size_t most, IdRecords *results, Arena *arena);

#endif
