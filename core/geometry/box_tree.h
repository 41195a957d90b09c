/* A tree of bounding boxes, which finds the nearest entities, and those with boundaries. A box is
 * split when a search first enters it, so a few searches cost no more than a few scans. */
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

/* Adds to `results`, in no order, at least the `most` nearest that the probe reaches. Unless `most`
 * is SIZE_MAX, `results` starts empty. */
void boxes_search(BoxTree *tree, Heap *heap, const Entities *entities, const Probe *probe,
                  size_t most, IdRecords *results, Arena *arena);

#endif
