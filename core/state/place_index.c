/* The index that place_index.h describes. */
#include "state/place_index.h"

#include "state/sleep.h"

typedef struct {
    Sphere sphere;
    LaneAddress agent;
    uint32_t stamp : STAMP_BITS, only_count : 1;
} Entry;

typedef struct {
    uint32_t count, capacity;
    Entry entries[];
} Bucket;

typedef struct Layer {
    struct Layer *next; /* of the same group */
    int exponent;       /* a cell is 2 to this power wide */
    uint64_t key;
    double cells_per_unit;
    double reach;                           /* the largest radius, with its margin */
    double margin;                          /* the largest */
    double low[VEC_WIDTH], high[VEC_WIDTH]; /* the box around all centres */
} Layer;

static size_t bucket_bytes(size_t capacity) { return sizeof(Bucket) + capacity * sizeof(Entry); }

/* More than the error from rounding the sphere to floats. */
static double margin_of(const Sphere *sphere) {
    const float *centre = sphere->centre;
    return (double)(fabsf(centre[0]) + fabsf(centre[1]) + fabsf(centre[2]) + sphere->radius) *
               0x1p-21 +
           0x1p-100;
}

/* Cell 0 has the origin in its middle, so that a flat world needs one cell along its third axis. */
static int64_t cell_of(const Layer *layer, double coordinate) {
    double scaled = coordinate * layer->cells_per_unit + 0.5;
    int64_t cell = (int64_t)scaled;
    return cell - (scaled < (double)cell);
}

static uint64_t cell_key(const Layer *layer, int64_t x, int64_t y, int64_t z) {
    return hash_add(layer->key + (uint64_t)z, (uint64_t)x << 32 | (uint32_t)y);
}

static uint64_t entity_key(uint32_t slot, bool only_removal) {
    return (uint64_t)only_removal << 32 | slot;
}

static void delete_old_entries(PlaceIndex *index, Bucket *bucket, const Sleep *sleep) {
    uint32_t kept = 0;
    for (size_t i = 0; i < bucket->count; i++) {
        Entry entry = bucket->entries[kept] = bucket->entries[i];
        kept += sleep_has_stamp(sleep, entry.agent, entry.stamp);
    }
    index->entry_count -= bucket->count - kept;
    bucket->count = kept;
}

/* ---- Adding ---- */

static Layer *layer_for(PlaceIndex *index, Heap *heap, const Place *place) {
    double margin = margin_of(&place->sphere), reach = place->sphere.radius + margin;
    int exponent = 0;
    frexp(2 * reach, &exponent);
    Layer *first = idmap_get_pointer(&index->layers, place->group), *layer = first;
    while (layer && layer->exponent != exponent) layer = layer->next;
    if (!layer) {
        layer = heap_zeroed(heap, sizeof *layer);
        *layer = (Layer){first,
                         exponent,
                         hash_add(place->group, (uint64_t)exponent),
                         ldexp(1, -exponent),
                         .low = {INFINITY, INFINITY, INFINITY},
                         .high = {-INFINITY, -INFINITY, -INFINITY}};
        idmap_put_pointer(&index->layers, heap, place->group, layer);
    }
    if (reach > layer->reach) layer->reach = reach;
    if (margin > layer->margin) layer->margin = margin;
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        double centre = place->sphere.centre[axis];
        if (centre < layer->low[axis]) layer->low[axis] = centre;
        if (centre > layer->high[axis]) layer->high[axis] = centre;
    }
    return layer;
}

void places_add(Sleep *sleep, Heap *heap, const Place *place, LaneAddress agent, uint32_t stamp,
                bool replaces) {
    PlaceIndex *index = &sleep->places;
    Entry entry = {.agent = agent, .stamp = stamp, .only_count = place->only_count};
    uint64_t key = entity_key(place->slot, place->only_count);
    if (place->group != ONE_ENTITY) {
        const Layer *layer = layer_for(index, heap, place);
        const float *centre = place->sphere.centre;
        entry.sphere = place->sphere;
        key = cell_key(layer, cell_of(layer, centre[0]), cell_of(layer, centre[1]),
                       cell_of(layer, centre[2]));
    }
    Bucket *bucket = idmap_get_pointer(&index->buckets, key);
    bool must_grow = !bucket || bucket->count == bucket->capacity;
    if (bucket && must_grow && replaces) {
        delete_old_entries(index, bucket, sleep);
        /* Deleting must make room for many entries, or it would soon be needed again. */
        must_grow = bucket->count > bucket->capacity / 4 * 3;
    }
    if (must_grow) {
        uint32_t capacity = bucket ? bucket->capacity + bucket->capacity / 2 + 2 : 1;
        bucket = heap_resize(heap, bucket, bucket ? bucket_bytes(bucket->capacity) : 0,
                             bucket_bytes(capacity));
        bucket->capacity = capacity;
        idmap_put_pointer(&index->buckets, heap, key, bucket);
    }
    bucket->entries[bucket->count++] = entry;
    index->entry_count++;
}

/* ---- Testing one sphere ---- */

/* A polygon has any height. */
static Extent extent_of(const Shape *shape) {
    const Cell *point = shape->point;
    if (!shape->polygon)
        return (Extent){{point[0].f, point[1].f, point[2].f}, {point[0].f, point[1].f, point[2].f}};
    Extent extent = {{INFINITY, INFINITY, -INFINITY}, {-INFINITY, -INFINITY, INFINITY}};
    for (size_t i = 0; i < (size_t)shape->polygon->count * VEC_WIDTH; i += VEC_WIDTH) {
        for (size_t axis = 0; axis < 2; axis++) {
            double coordinate = shape->polygon->cells[i + axis].f;
            if (coordinate < extent.low[axis]) extent.low[axis] = coordinate;
            if (coordinate > extent.high[axis]) extent.high[axis] = coordinate;
        }
    }
    return extent;
}

static bool extents_equal(const Extent *a, const Extent *b) {
    bool are_equal = true;
    for (size_t axis = 0; axis < VEC_WIDTH; axis++)
        are_equal &= a->low[axis] == b->low[axis] && a->high[axis] == b->high[axis];
    return are_equal;
}

void place_change_of_member(PlaceChange *change, uint32_t group, const Shape *before,
                            const Shape *after) {
    change->group = group;
    change->is_removal = false;
    change->stays_a_point = after && !before->polygon && !after->polygon;
    change->before = extent_of(before);
    bool is_same = !after || (before->polygon && before->polygon == after->polygon);
    change->after = is_same ? change->before : extent_of(after);
}

ALWAYS_INLINE double squared_distance(const Sphere *sphere, const Extent *extent) {
    double sum = 0;
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        double below = extent->low[axis] - sphere->centre[axis],
               above = sphere->centre[axis] - extent->high[axis];
        double gap = below > above ? below : above;
        gap = gap > 0 ? gap : 0;
        sum += gap * gap;
    }
    return sum;
}

static bool concerns(const PlaceChange *change, const Entry *entry) {
    double margin = margin_of(&entry->sphere), outer = entry->sphere.radius + margin,
           inner = entry->sphere.radius - margin;
    double before = squared_distance(&entry->sphere, &change->before),
           after = squared_distance(&entry->sphere, &change->after);
    bool touches = (before < after ? before : after) <= outer * outer;
    bool stays_inside = (before > after ? before : after) < inner * fabs(inner);
    return touches & !(stays_inside & change->stays_a_point & entry->only_count);
}

/* ---- Waking ----
 *
 * Each step runs for many cells or entries, and prefetches what the next step reads. */

enum { MOST_VISITS = 96, MOST_HITS = 128 };

/* One bucket to search for one change. */
typedef struct {
    uint64_t key;
    const Bucket *bucket;
    uint32_t change;
    /* For a quick test: the member is within `slack` of `point`, and if `is_whole` then it is so
     * both before and after the change. */
    bool is_whole;
    const double *point;
    double slack;
} Visit;

typedef struct {
    Sleep *sleep;
    const PlaceChange *changes;
    uint32_t unfinished; /* one bit per change */
    size_t visit_count, hit_count;
    Visit visits[MOST_VISITS];
    const Entry *hits[MOST_HITS];
} Search;

static bool spend(Search *search, uint32_t change, double work) {
    bool has_enough = sleep_spend(search->sleep, work);
    search->unfinished |= (uint32_t)!has_enough << change;
    return has_enough;
}

static void wake_hits(Search *search) {
    Sleep *sleep = search->sleep;
    size_t count = 0;
    for (size_t i = 0; i < search->hit_count; i++) {
        LaneAddress agent = search->hits[i]->agent;
        if (!sleep_has_sleeper(sleep, agent)) continue;
        const BlockSleep *details = sleep->blocks[agent / LANE_COUNT].details;
        __builtin_prefetch(details->has_places);
        __builtin_prefetch(details->places[address_lane(agent)]);
        search->hits[count++] = search->hits[i];
    }
    for (size_t i = 0; i < count; i++) {
        const Entry *entry = search->hits[i];
        uint32_t block = entry->agent / LANE_COUNT;
        Lanes lane = lane_bit(address_lane(entry->agent));
        if ((sleep->blocks[block].details->has_places[stamp_kind(entry->stamp)] & lane) &&
            sleep_has_stamp(sleep, entry->agent, entry->stamp))
            sleep_wake_lanes(sleep, block, lane);
    }
    search->hit_count = 0;
}

static void add_hit(Search *search, const Entry *entry) {
    if (search->hit_count == MOST_HITS) wake_hits(search);
    __builtin_prefetch(&search->sleep->blocks[entry->agent / LANE_COUNT]);
    search->hits[search->hit_count++] = entry;
}

/* Most spheres are far from the member, or have it well inside. One distance tells that. */
static void test_spheres(Search *search, const Visit *visit) {
    const PlaceChange *change = &search->changes[visit->change];
    const double x = visit->point[0], y = visit->point[1], z = visit->point[2];
    const double slack = visit->slack;
    const bool is_whole = visit->is_whole;
    const Entry *entry = visit->bucket->entries, *end = entry + visit->bucket->count;
    for (; entry < end; entry++) {
        const float *centre = entry->sphere.centre;
        double squared = squared_length(centre[0] - x, centre[1] - y, centre[2] - z);
        double outer = entry->sphere.radius + slack, inner = entry->sphere.radius - slack;
        unsigned is_outside = squared > outer * outer, is_inside = squared < inner * fabs(inner);
        unsigned is_plain = is_outside | (is_inside & is_whole & entry->only_count);
        if (UNLIKELY(!is_plain) && concerns(change, entry)) add_hit(search, entry);
    }
}

static void visit_buckets(Search *search) {
    enum { USUAL_BYTES = 256 };
    Visit *end = search->visits + search->visit_count;
    for (Visit *visit = search->visits; visit < end; visit++) {
        visit->bucket = idmap_get_pointer(&search->sleep->places.buckets, visit->key);
        if (visit->bucket) prefetch_bytes(visit->bucket, USUAL_BYTES);
    }
    for (const Visit *visit = search->visits; visit < end; visit++) {
        const Bucket *bucket = visit->bucket;
        if (!bucket || !spend(search, visit->change, bucket->count)) continue;
        if (visit->point) test_spheres(search, visit);
        for (size_t i = 0; !visit->point && i < bucket->count; i++)
            add_hit(search, &bucket->entries[i]);
    }
    search->visit_count = 0;
}

ALWAYS_INLINE void add_visit(Search *search, Visit visit) {
    const IdMap *buckets = &search->sleep->places.buckets;
    if (search->visit_count == MOST_VISITS) visit_buckets(search);
    __builtin_prefetch(&buckets->entries[idmap_home(buckets, visit.key)]);
    search->visits[search->visit_count++] = visit;
}

/* Visits the cells of the layer whose spheres could reach into `extent`. */
static void visit_cells(Search *search, const Layer *layer, const Extent *extent, Visit visit) {
    int64_t first[VEC_WIDTH], last[VEC_WIDTH];
    double cells = 1;
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        double low = extent->low[axis] - layer->reach, high = extent->high[axis] + layer->reach;
        if (low > layer->high[axis] || high < layer->low[axis]) return;
        first[axis] = cell_of(layer, low > layer->low[axis] ? low : layer->low[axis]);
        last[axis] = cell_of(layer, high < layer->high[axis] ? high : layer->high[axis]);
        cells *= (double)(last[axis] - first[axis] + 1);
    }
    if (!spend(search, visit.change, cells)) return;
    for (int64_t z = first[2]; z <= last[2]; z++) {
        for (int64_t y = first[1]; y <= last[1]; y++) {
            for (int64_t x = first[0]; x <= last[0]; x++) {
                visit.key = cell_key(layer, x, y, z);
                add_visit(search, visit);
            }
        }
    }
}

/* The extent of a polygon is infinite, so no sphere passes the quick test. */
static void visit_end(Search *search, const Layer *layer, const Extent *extent, uint32_t change) {
    double slack = extent->low[2] == extent->high[2] ? 2 * layer->margin : INFINITY;
    visit_cells(search, layer, extent,
                (Visit){.change = change, .point = extent->low, .slack = slack});
}

static void visit_layers(Search *search, uint32_t index) {
    const PlaceChange *change = &search->changes[index];
    Extent both = {0};
    double step = 0;
    for (size_t axis = 0; change->stays_a_point && axis < VEC_WIDTH; axis++) {
        double from = change->before.low[axis], to = change->after.low[axis];
        both.low[axis] = from < to ? from : to;
        both.high[axis] = from > to ? from : to;
        step += fabs(to - from);
    }
    for (const Layer *layer = idmap_get_pointer(&search->sleep->places.layers, change->group);
         layer; layer = layer->next) {
        /* One search covers both ends of a short step. */
        if (change->stays_a_point && step < layer->reach) {
            visit_cells(search, layer, &both,
                        (Visit){.change = index,
                                .is_whole = true,
                                .point = change->before.low,
                                .slack = step + 2 * layer->margin});
            continue;
        }
        visit_end(search, layer, &change->before, index);
        if (!extents_equal(&change->before, &change->after))
            visit_end(search, layer, &change->after, index);
    }
}

uint32_t places_wake(Sleep *sleep, const PlaceChange *changes, size_t count) {
    Search search;
    search.sleep = sleep;
    search.changes = changes;
    search.visit_count = search.hit_count = search.unfinished = 0;
    for (uint32_t i = 0; i < count && sleep->places.buckets.count; i++) {
        if (changes[i].group != ONE_ENTITY) visit_layers(&search, i);
        else
            add_visit(&search,
                      (Visit){entity_key(changes[i].slot, changes[i].is_removal), .change = i});
    }
    visit_buckets(&search);
    wake_hits(&search);
    return search.unfinished;
}

/* ---- Deleting ---- */

void places_sweep(PlaceIndex *index, Heap *heap, const Sleep *sleep) {
    IdMap old = index->buckets;
    index->buckets = (IdMap){0};
    for (const IdEntry *item = old.entries; item && item < old.entries + old.capacity; item++) {
        Bucket *bucket = (Bucket *)(uintptr_t)item->value;
        if (!bucket) continue;
        if (sleep) delete_old_entries(index, bucket, sleep);
        if (sleep && bucket->count) idmap_put_pointer(&index->buckets, heap, item->id, bucket);
        else heap_free(heap, bucket, bucket_bytes(bucket->capacity));
    }
    idmap_free(&old, heap);
}

void places_free(PlaceIndex *index, Heap *heap) {
    places_sweep(index, heap, NULL);
    for (size_t i = 0; i < index->layers.capacity; i++) {
        for (Layer *next, *layer = (Layer *)(uintptr_t)index->layers.entries[i].value; layer;
             layer = next) {
            next = layer->next;
            heap_free(heap, layer, sizeof *layer);
        }
    }
    idmap_free(&index->layers, heap);
}
