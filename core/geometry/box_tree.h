/* A tree of bounding boxes. It serves searches for the nearest entities, and searches among
 * entities that have boundaries. A box is split only when a search first enters it, so a few
 * searches cost no more than a few linear scans.
 *
 * Single items can be added and removed, and neither splits a large box. Added items go under a
 * second root, whose boxes are split at once. An item that is removed from a large box is only
 * noted, and is dropped when that box is split. */
#ifndef THICKET_GEOMETRY_BOX_TREE_H
#define THICKET_GEOMETRY_BOX_TREE_H

#include "geometry/box.h"
#include "geometry/query_results.h"
#include "geometry/sight.h"

/* All zero is an empty tree that has not been built. */
typedef struct {
    bool is_built;
    bool is_edited; /* its shape depends on the edits since the build, and not only on its items */
    BoxItem *items;
    struct BoxNode *nodes;
    size_t item_count, item_capacity, node_count, node_capacity; /* with those no longer in use */
    size_t member_count, polygon_count;
    size_t first_unsplit; /* the nodes before this one are leaves, or have been split */
    IdMap removed;        /* the handles of the removed items that are still in large boxes */
} BoxTree;

void boxes_build(BoxTree *tree, Heap *heap, const Entities *entities, const Object *members,
                 bool boundaries_only);
void boxes_free(BoxTree *tree, Heap *heap);
/* Splits every box. Searches then write nothing to the tree, even after later edits. */
void boxes_split_all(BoxTree *tree, Heap *heap);

/* Each of these clears `is_built` when most of the tree's memory is no longer in use. An item must
 * be removed with the box that it had in the tree. */
void boxes_add(BoxTree *tree, Heap *heap, const BoxItem *item);
void boxes_remove(BoxTree *tree, Heap *heap, const BoxItem *item);

/* Adds to `results`, in no order, at least the `most` nearest entities within the probe's radius.
 * `results` must start empty, unless `most` is SIZE_MAX.
 *
 * With SIZE_MAX, the search pays fuel for each polygon whose box is within the radius. With any
 * other `most`, the polygons that it pays for depend on the shape of the tree. */
void boxes_search(BoxTree *tree, Heap *heap, const Entities *entities, const Probe *probe,
                  size_t most, IdRecords *results, Arena *arena);

/* Calls sight_test for each entity whose box the line touches. All items must have boundaries. */
void boxes_test_sight(BoxTree *tree, Heap *heap, const Entities *entities, SightLine *line);

#endif
