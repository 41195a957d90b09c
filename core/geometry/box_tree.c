/* Builds, edits and searches the tree of bounding boxes. */
#include "geometry/box_tree.h"

/* A box is split at its middle, which suits clusters. Below SPATIAL_DEPTH, its items are split into
 * two equal counts instead. */
enum { LEAF_ITEMS = 8, SPATIAL_DEPTH = 96 };

/* The first two nodes are the roots. */
enum { BUILT_ROOT, ADDED_ROOT };

typedef struct BoxNode {
    Box box;
    uint64_t least_id; /* lets a search skip many entities at the same position */
    uint32_t from, to; /* its items; once it is split, the items that it had then */
    uint32_t end;      /* a leaf can grow in place until `to` reaches this */
    uint32_t count;    /* of the items under it; exact only under ADDED_ROOT */
    uint32_t halves;   /* the index of the first of its two children; 0 until it is split */
    uint32_t depth;
} BoxNode;

typedef struct {
    BoxTree *tree;
    Heap *heap;
    const Entities *entities;
    const Probe *probe;
    Box from;
    size_t most;
    IdRecords *results;
    Arena *arena;
    double reach; /* an entity that is further away, or as far with a higher id, is not wanted */
    uint64_t last_id;
} BoxSearch;

/* ---- Building ---- */

static bool is_leaf(const BoxNode *node) {
    return !node->halves && node->to - node->from <= LEAF_ITEMS;
}

static void include(BoxNode *node, const Box *box, uint64_t id) {
    box_widen(&node->box, box->low, box->high);
    node->least_id = id < node->least_id ? id : node->least_id;
}

static BoxNode node_of(const BoxTree *tree, uint32_t from, uint32_t to, uint32_t depth) {
    BoxNode node = {EMPTY_BOX, UINT64_MAX, from, to, to, to - from, 0, depth};
    for (const BoxItem *item = &tree->items[from]; item < &tree->items[to]; item++)
        include(&node, &item->box, item->id);
    return node;
}

static void add_node(BoxTree *tree, Heap *heap, uint32_t from, uint32_t to, uint32_t depth) {
    if (tree->node_count == tree->node_capacity)
        tree->nodes = vector_grow_on(heap, tree->nodes, &tree->node_capacity, sizeof(BoxNode));
    tree->nodes[tree->node_count++] = node_of(tree, from, to, depth);
}

void boxes_build(BoxTree *tree, Heap *heap, const Entities *entities, const Object *members,
                 bool boundaries_only) {
    size_t count = boundaries_only ? 0 : members->count;
    for (size_t i = 0; boundaries_only && i < members->count; i++)
        count += entity_shape(entities, handle_slot(members->cells[i].entity)).polygon != NULL;
    if (!tree->items || count > tree->item_capacity || count < tree->item_capacity / 4) {
        boxes_free(tree, heap);
        tree->item_capacity = count + count / 8;
        tree->items = heap_zeroed(heap, tree->item_capacity * sizeof(BoxItem));
    }
    idmap_free(&tree->removed, heap);
    tree->item_count = tree->node_count = tree->polygon_count = tree->first_unsplit = 0;
    for (size_t i = 0; tree->item_count < count; i++) {
        Handle entity = members->cells[i].entity;
        Shape shape = entity_shape(entities, handle_slot(entity));
        tree->polygon_count += shape.polygon != NULL;
        if (shape.polygon || !boundaries_only)
            tree->items[tree->item_count++] =
                (BoxItem){box_of(shape), entity, entities->ids[handle_slot(entity)]};
    }
    add_node(tree, heap, 0, (uint32_t)count, 0);
    add_node(tree, heap, 0, 0, 0);
    tree->member_count = count;
    tree->is_edited = false;
    tree->is_built = true;
}

void boxes_free(BoxTree *tree, Heap *heap) {
    heap_free(heap, tree->items, tree->item_capacity * sizeof(BoxItem));
    heap_free(heap, tree->nodes, tree->node_capacity * sizeof(BoxNode));
    idmap_free(&tree->removed, heap);
    *tree = (BoxTree){0};
}

/* Moves the items on the low side of the longest axis to the front, and returns where they end. */
static uint32_t partition(BoxItem *items, const BoxNode *node) {
    const Box *box = &node->box;
    size_t axis = box->high[1] - box->low[1] > box->high[0] - box->low[0];
    if (isfinite(box->low[2]) && box->high[2] - box->low[2] > box->high[axis] - box->low[axis])
        axis = 2;
    double middle = box->low[axis] / 2 + box->high[axis] / 2;
    uint32_t end = node->from;
    for (uint32_t i = node->from; i < node->to; i++) {
        BoxItem item = items[i];
        items[i] = items[end];
        items[end] = item;
        end += item.box.low[axis] / 2 + item.box.high[axis] / 2 <= middle;
    }
    return end;
}

/* Drops the items that have been removed, and returns where the others end. */
static uint32_t drop_removed(BoxTree *tree, uint32_t from, uint32_t to) {
    for (uint32_t i = from; i < to && tree->removed.count;) {
        Handle entity = tree->items[i].entity;
        if (idmap_get(&tree->removed, entity)) {
            idmap_remove(&tree->removed, entity);
            tree->items[i] = tree->items[--to];
        } else {
            i++;
        }
    }
    return to;
}

static void split(BoxTree *tree, Heap *heap, size_t index) {
    BoxNode node = tree->nodes[index];
    /* A removed item and an added item can have the same handle. */
    if (node.from < tree->nodes[BUILT_ROOT].end) node.to = drop_removed(tree, node.from, node.to);
    uint32_t middle = node.depth < SPATIAL_DEPTH ? partition(tree->items, &node) : node.from;
    if (middle == node.from || middle == node.to) middle = node.from + (node.to - node.from) / 2;
    tree->nodes[index].halves = (uint32_t)tree->node_count;
    add_node(tree, heap, node.from, middle, node.depth + 1);
    add_node(tree, heap, middle, node.to, node.depth + 1);
}

/* Splits the nodes from `first` on, and then their halves, until only leaves are left. */
static void split_from(BoxTree *tree, Heap *heap, size_t first) {
    for (size_t i = first; i < tree->node_count; i++) {
        if (!tree->nodes[i].halves && !is_leaf(&tree->nodes[i])) split(tree, heap, i);
    }
}

void boxes_split_all(BoxTree *tree, Heap *heap) {
    split_from(tree, heap, tree->first_unsplit);
    tree->first_unsplit = tree->node_count;
}

/* ---- Editing ---- */

/* Copies the items under a node to `*to` and onwards. */
static void copy_items(BoxTree *tree, const BoxNode *node, uint32_t *to) {
    if (node->halves) {
        copy_items(tree, &tree->nodes[node->halves], to);
        copy_items(tree, &tree->nodes[node->halves + 1], to);
        return;
    }
    for (uint32_t i = node->from; i < node->to; i++) tree->items[(*to)++] = tree->items[i];
}

/* Replaces a node and all nodes under it with one node, whose items are at the end of the array.
 * There is room for at least one more item. */
static void gather_at_end(BoxTree *tree, Heap *heap, size_t index) {
    BoxNode *node = &tree->nodes[index];
    uint32_t from = (uint32_t)tree->item_count, to = from;
    uint32_t end = from + 1 + (node->count > LEAF_ITEMS ? node->count : LEAF_ITEMS);
    while (tree->item_capacity < end)
        tree->items = vector_grow_on(heap, tree->items, &tree->item_capacity, sizeof(BoxItem));
    copy_items(tree, node, &to);
    *node = node_of(tree, from, to, node->depth);
    tree->item_count = node->end = end;
}

static size_t choose_half(const BoxTree *tree, const BoxNode *node, const BoxItem *item) {
    const BoxNode *halves = &tree->nodes[node->halves];
    double first = box_distance(&item->box, &halves[0].box),
           second = box_distance(&item->box, &halves[1].box);
    return node->halves + (first == second ? halves[1].least_id <= item->id : second < first);
}

static void note_edit(BoxTree *tree, const BoxItem *item, int added) {
    enum { MOST_ITEMS_PER_MEMBER = 4, SPARE_ITEMS = 256 };
    tree->member_count += (size_t)added;
    if (box_is_of_polygon(&item->box)) tree->polygon_count += (size_t)added;
    tree->is_edited = true;
    if (tree->item_count > tree->member_count * MOST_ITEMS_PER_MEMBER + SPARE_ITEMS)
        tree->is_built = false;
}

void boxes_add(BoxTree *tree, Heap *heap, const BoxItem *item) {
    size_t index = ADDED_ROOT, first_new = tree->node_count;
    BoxNode *node = &tree->nodes[index];
    /* A node whose items have doubled since its split is split anew. That keeps the tree shallow
     * when items are added along a line. */
    while (node->halves && node->count < 2 * (node->to - node->from)) {
        include(node, &item->box, item->id);
        node->count++;
        index = choose_half(tree, node, item);
        node = &tree->nodes[index];
    }
    if (node->halves || node->to == node->end) gather_at_end(tree, heap, index);
    tree->items[node->to++] = *item;
    include(node, &item->box, item->id);
    node->count++;
    if (!is_leaf(node)) split(tree, heap, index);
    split_from(tree, heap, first_new);
    note_edit(tree, item, 1);
}

/* Returns false if no leaf under the node has the item. Otherwise it also shrinks the boxes. */
static bool remove_from_leaf(BoxTree *tree, size_t index, const BoxItem *item) {
    BoxNode *node = &tree->nodes[index];
    if (node->least_id > item->id || !box_contains(&node->box, &item->box)) return false;
    if (node->halves) {
        if (!remove_from_leaf(tree, node->halves + 1, item) &&
            !remove_from_leaf(tree, node->halves, item))
            return false;
        const BoxNode *halves = &tree->nodes[node->halves];
        node->box = halves[0].box;
        node->least_id = halves[0].least_id;
        include(node, &halves[1].box, halves[1].least_id);
        node->count--;
        return true;
    }
    for (uint32_t i = node->from, end = node->end; is_leaf(node) && i < node->to; i++) {
        if (tree->items[i].entity != item->entity) continue;
        tree->items[i] = tree->items[node->to - 1];
        *node = node_of(tree, node->from, node->to - 1, node->depth);
        node->end = end;
        return true;
    }
    return false;
}

void boxes_remove(BoxTree *tree, Heap *heap, const BoxItem *item) {
    if (!remove_from_leaf(tree, ADDED_ROOT, item) && !remove_from_leaf(tree, BUILT_ROOT, item))
        idmap_put(&tree->removed, heap, item->entity, 1);
    note_edit(tree, item, -1);
}

/* ---- Searching ---- */

static bool is_wanted(const BoxSearch *search, double distance, uint64_t id) {
    return distance < search->reach || (distance == search->reach && id <= search->last_id);
}

/* When the search has enough results, keeps only the nearest, and reduces the radius to the
 * distance of the last one that is kept. */
static void shrink_search_radius(BoxSearch *search) {
    IdRecords *results = search->results;
    if (results->count < 2 * search->most - 1) return;
    if (search->most > 1) query_results_sort(results, search->arena, search->entities);
    else results->items[0] = results->items[results->count - 1];
    results->count = search->most;
    IdRecord last = results->items[results->count - 1];
    search->reach = query_result_distance(last);
    search->last_id = search->entities->ids[handle_slot(last.number)];
}

static void search_leaf(BoxSearch *search, const BoxNode *leaf) {
    const Probe *probe = search->probe;
    for (const BoxItem *item = &search->tree->items[leaf->from];
         item < &search->tree->items[leaf->to]; item++) {
        double distance = box_distance(&search->from, &item->box);
        if (!is_wanted(search, distance, item->id) || item->entity == probe->excluded) continue;
        /* Between two points, the boxes' distance is the distance. */
        if (probe->from.polygon || box_is_of_polygon(&item->box)) {
            distance = probe_polygon_distance(
                probe, entity_shape(search->entities, handle_slot(item->entity)));
            if (!is_wanted(search, distance, item->id)) continue;
        }
        PUSH_IN(search->arena, *search->results, query_result(distance, item->entity));
        if (search->most != SIZE_MAX) shrink_search_radius(search);
    }
}

static void search_node(BoxSearch *search, size_t index) {
    BoxTree *tree = search->tree;
    if (is_leaf(&tree->nodes[index])) {
        search_leaf(search, &tree->nodes[index]);
        return;
    }
    if (!tree->nodes[index].halves) split(tree, search->heap, index);
    size_t first = tree->nodes[index].halves;
    const BoxNode *halves = &tree->nodes[first];
    double distances[] = {box_distance(&search->from, &halves[0].box),
                          box_distance(&search->from, &halves[1].box)};
    uint64_t ids[] = {halves[0].least_id, halves[1].least_id};
    size_t nearer = distances[1] == distances[0] ? ids[1] < ids[0] : distances[1] < distances[0];
    if (is_wanted(search, distances[nearer], ids[nearer])) search_node(search, first + nearer);
    if (is_wanted(search, distances[!nearer], ids[!nearer])) search_node(search, first + !nearer);
}

void boxes_search(BoxTree *tree, Heap *heap, const Entities *entities, const Probe *probe,
                  size_t most, IdRecords *results, Arena *arena) {
    BoxSearch search = {tree, heap,    entities, probe,         box_of(probe->from),
                        most, results, arena,    probe->radius, UINT64_MAX};
    search_node(&search, BUILT_ROOT);
    if (tree->nodes[ADDED_ROOT].count) search_node(&search, ADDED_ROOT);
}

/* ---- Lines of sight ---- */

static void test_sight_in(BoxTree *tree, Heap *heap, const Entities *entities, SightLine *line,
                          size_t index) {
    const BoxNode *node = &tree->nodes[index];
    if (is_leaf(node)) {
        for (const BoxItem *item = &tree->items[node->from]; item < &tree->items[node->to];
             item++) {
            if (sight_touches_box(line, &item->box))
                sight_test(line, item->entity,
                           entity_shape(entities, handle_slot(item->entity)).polygon);
        }
        return;
    }
    if (!node->halves) split(tree, heap, index);
    for (size_t half = tree->nodes[index].halves, end = half + 2; half < end; half++) {
        if (sight_touches_box(line, &tree->nodes[half].box))
            test_sight_in(tree, heap, entities, line, half);
    }
}

void boxes_test_sight(BoxTree *tree, Heap *heap, const Entities *entities, SightLine *line) {
    test_sight_in(tree, heap, entities, line, BUILT_ROOT);
    if (tree->nodes[ADDED_ROOT].count) test_sight_in(tree, heap, entities, line, ADDED_ROOT);
}
