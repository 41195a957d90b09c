/* Builds and searches the tree of bounding boxes. */
#include "geometry/box_tree.h"

/* A box is split at its middle, which suits clusters. Below SPATIAL_DEPTH, its items are split into
 * two equal counts instead. */
enum { LEAF_ITEMS = 8, SPATIAL_DEPTH = 96 };

typedef struct {
    double low[VEC_WIDTH], high[VEC_WIDTH];
} Box;

typedef struct BoxItem {
    Box box;
    Handle entity;
    uint64_t id;
} BoxItem;

typedef struct BoxNode {
    Box box;
    uint64_t least_id; /* lets a search skip many entities at the same position */
    uint32_t from, to;
    uint32_t halves; /* the index of the first of its two children; 0 until it is split */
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

static void widen(Box *box, const double *low, const double *high) {
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        box->low[axis] = low[axis] < box->low[axis] ? low[axis] : box->low[axis];
        box->high[axis] = high[axis] > box->high[axis] ? high[axis] : box->high[axis];
    }
}

static const Box no_box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static Box box_of(Shape shape) {
    Box box = no_box;
    const Cell *point = shape.polygon ? shape.polygon->cells : shape.point;
    for (size_t i = 0; i < (shape.polygon ? shape.polygon->count : 1); i++, point += VEC_WIDTH) {
        double at[VEC_WIDTH] = {point[0].f, point[1].f, point[2].f};
        widen(&box, at, at);
    }
    if (shape.polygon) {
        box.low[2] = -INFINITY;
        box.high[2] = INFINITY;
    }
    return box;
}

/* A lower bound for the distance between anything in `a` and anything in `b`. */
static inline double box_distance(const Box *a, const Box *b) {
    double gaps[VEC_WIDTH];
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        double before = b->low[axis] - a->high[axis], after = a->low[axis] - b->high[axis];
        double gap = before > after ? before : after;
        gaps[axis] = gap > 0 ? gap : 0;
    }
    return sqrt(squared_length(gaps[0], gaps[1], gaps[2]));
}

static void add_node(BoxTree *tree, Heap *heap, uint32_t from, uint32_t to, uint32_t depth) {
    if (tree->node_count == tree->node_capacity) {
        size_t room = tree->node_capacity * 2 + 1;
        tree->nodes = heap_resize(heap, tree->nodes, tree->node_capacity * sizeof(BoxNode),
                                  room * sizeof(BoxNode));
        tree->node_capacity = room;
    }
    BoxNode node = {no_box, UINT64_MAX, from, to, 0, depth};
    for (const BoxItem *item = &tree->items[from]; item < &tree->items[to]; item++) {
        widen(&node.box, item->box.low, item->box.high);
        node.least_id = item->id < node.least_id ? item->id : node.least_id;
    }
    tree->nodes[tree->node_count++] = node;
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
    tree->item_count = tree->node_count = 0;
    for (size_t i = 0; tree->item_count < count; i++) {
        Handle entity = members->cells[i].entity;
        Shape shape = entity_shape(entities, handle_slot(entity));
        if (shape.polygon || !boundaries_only)
            tree->items[tree->item_count++] =
                (BoxItem){box_of(shape), entity, entities->ids[handle_slot(entity)]};
    }
    add_node(tree, heap, 0, (uint32_t)count, 0);
    tree->is_built = true;
}

void boxes_free(BoxTree *tree, Heap *heap) {
    heap_free(heap, tree->items, tree->item_capacity * sizeof(BoxItem));
    heap_free(heap, tree->nodes, tree->node_capacity * sizeof(BoxNode));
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

static void split(BoxTree *tree, Heap *heap, size_t index) {
    BoxNode node = tree->nodes[index];
    uint32_t middle = node.depth < SPATIAL_DEPTH ? partition(tree->items, &node) : node.from;
    if (middle == node.from || middle == node.to) middle = node.from + (node.to - node.from) / 2;
    tree->nodes[index].halves = (uint32_t)tree->node_count;
    add_node(tree, heap, node.from, middle, node.depth + 1);
    add_node(tree, heap, middle, node.to, node.depth + 1);
}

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
        if (probe->from.polygon || isinf(item->box.low[2])) {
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
    if (tree->nodes[index].to - tree->nodes[index].from <= LEAF_ITEMS) {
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
    if (!tree->item_count) return;
    search_node(&(BoxSearch){tree, heap, entities, probe, box_of(probe->from), most, results, arena,
                             probe->radius, UINT64_MAX},
                0);
}
