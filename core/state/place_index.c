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

/* ---- Adding ---- */

static Layer *layer_for(PlaceIndex *index, Heap *heap, const Place *place) {
    double reach = place->sphere.radius + margin_of(&place->sphere);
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
                         0,
                         {INFINITY, INFINITY, INFINITY},
                         {-INFINITY, -INFINITY, -INFINITY}};
        idmap_put_pointer(&index->layers, heap, place->group, layer);
    }
    if (reach > layer->reach) layer->reach = reach;
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        double centre = place->sphere.centre[axis];
        if (centre < layer->low[axis]) layer->low[axis] = centre;
        if (centre > layer->high[axis]) layer->high[axis] = centre;
    }
    return layer;
}

void places_add(PlaceIndex *index, Heap *heap, const Place *place, LaneAddress agent,
                uint32_t stamp) {
    Entry entry = {.agent = agent, .stamp = stamp, .only_count = place->only_count};
    uint64_t key = place->slot;
    if (place->group != ONE_ENTITY) {
        const Layer *layer = layer_for(index, heap, place);
        const float *centre = place->sphere.centre;
        entry.sphere = place->sphere;
        key = cell_key(layer, cell_of(layer, centre[0]), cell_of(layer, centre[1]),
                       cell_of(layer, centre[2]));
    }
    Bucket *bucket = idmap_get_pointer(&index->buckets, key);
    if (!bucket || bucket->count == bucket->capacity) {
        uint32_t capacity = bucket ? bucket->capacity + bucket->capacity / 2 + 2 : 1;
        bucket = heap_resize(heap, bucket, bucket ? bucket_bytes(bucket->capacity) : 0,
                             bucket_bytes(capacity));
        bucket->capacity = capacity;
        idmap_put_pointer(&index->buckets, heap, key, bucket);
    }
    bucket->entries[bucket->count++] = entry;
    index->entry_count++;
}

/* ---- Waking ---- */

static bool spend(PlaceSearch *search, size_t work) {
    bool has_enough = work <= search->work_left;
    search->work_left = has_enough ? search->work_left - work : 0;
    return has_enough;
}

static void wake_if_current(Sleep *sleep, const Entry *entry) {
    if (sleep_has_sleeper(sleep, entry->agent) && sleep_stamp(sleep, entry->agent) == entry->stamp)
        sleep_wake_lanes(sleep, entry->agent / LANE_COUNT, lane_bit(address_lane(entry->agent)));
}

bool places_wake_for_entity(PlaceIndex *index, PlaceSearch *search, uint32_t slot) {
    const Bucket *bucket = idmap_get_pointer(&index->buckets, slot);
    if (bucket && !spend(search, bucket->count)) return false;
    for (size_t i = 0; bucket && i < bucket->count; i++)
        wake_if_current(search->sleep, &bucket->entries[i]);
    return true;
}

typedef struct {
    double low[VEC_WIDTH], high[VEC_WIDTH];
} Extent;

/* A polygon has any height. */
static Extent extent_of(const Shape *shape) {
    const Cell *point = shape->point;
    if (!shape->polygon)
        return (Extent){{point[0].f, point[1].f, point[2].f}, {point[0].f, point[1].f, point[2].f}};
    Extent extent = {{INFINITY, INFINITY, -INFINITY}, {-INFINITY, -INFINITY, INFINITY}};
    for (size_t i = 0; i < (size_t)shape->polygon->count * VEC_WIDTH; i += VEC_WIDTH) {
        for (size_t axis = 0; axis < 2; axis++) {
            extent.low[axis] = fmin(extent.low[axis], shape->polygon->cells[i + axis].f);
            extent.high[axis] = fmax(extent.high[axis], shape->polygon->cells[i + axis].f);
        }
    }
    return extent;
}

/* One change to a member. A member that has come or gone has the same extent twice. */
typedef struct {
    Extent before, after;
    bool stays_a_point; /* it is a member before and after, and has no boundary */
} MemberChange;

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

/* It has no branch, because the results for the entries of a cell follow no pattern. */
ALWAYS_INLINE bool concerns(const MemberChange *change, const Entry *entry) {
    double margin = margin_of(&entry->sphere), outer = entry->sphere.radius + margin,
           inner = entry->sphere.radius - margin;
    double before = squared_distance(&entry->sphere, &change->before),
           after = squared_distance(&entry->sphere, &change->after);
    bool touches = (before < after ? before : after) <= outer * outer;
    bool stays_inside = (before > after ? before : after) < inner * fabs(inner);
    return touches & !(stays_inside & change->stays_a_point & entry->only_count);
}

/* Tests the spheres of the layer that could reach into `extent`. */
static bool wake_in_layer(const PlaceIndex *index, PlaceSearch *search, const Layer *layer,
                          const Extent *extent, const MemberChange *change) {
    int64_t first[VEC_WIDTH], last[VEC_WIDTH];
    double cells = 1;
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        double low = extent->low[axis] - layer->reach, high = extent->high[axis] + layer->reach;
        if (low > layer->high[axis] || high < layer->low[axis]) return true;
        first[axis] = cell_of(layer, low > layer->low[axis] ? low : layer->low[axis]);
        last[axis] = cell_of(layer, high < layer->high[axis] ? high : layer->high[axis]);
        cells *= (double)(last[axis] - first[axis] + 1);
    }
    if (cells > (double)search->work_left || !spend(search, (size_t)cells)) return false;
    for (int64_t z = first[2]; z <= last[2]; z++) {
        for (int64_t y = first[1]; y <= last[1]; y++) {
            for (int64_t x = first[0]; x <= last[0]; x++) {
                const Bucket *bucket = idmap_get_pointer(&index->buckets, cell_key(layer, x, y, z));
                if (bucket && !spend(search, bucket->count)) return false;
                for (size_t i = 0, count = bucket ? bucket->count : 0; i < count; i++) {
                    if (concerns(change, &bucket->entries[i]))
                        wake_if_current(search->sleep, &bucket->entries[i]);
                }
            }
        }
    }
    return true;
}

bool places_wake_for_member(PlaceIndex *index, PlaceSearch *search, uint32_t group,
                            const Shape *before, const Shape *after) {
    const Shape *first = before ? before : after, *second = after ? after : before;
    MemberChange change = {extent_of(first), extent_of(second),
                           before && after && !before->polygon && !after->polygon};
    Extent both = change.before;
    double step = change.stays_a_point ? 0 : INFINITY;
    for (size_t axis = 0; change.stays_a_point && axis < VEC_WIDTH; axis++) {
        double to = change.after.low[axis];
        step += fabs(to - both.low[axis]);
        *(to < both.low[axis] ? &both.low[axis] : &both.high[axis]) = to;
    }
    for (const Layer *layer = idmap_get_pointer(&index->layers, group); layer;
         layer = layer->next) {
        /* One search covers both ends of a short step. */
        bool is_short = step < layer->reach || first == second;
        if (!wake_in_layer(index, search, layer, is_short ? &both : &change.before, &change) ||
            (!is_short && !wake_in_layer(index, search, layer, &change.after, &change)))
            return false;
    }
    return true;
}

/* ---- Deleting ---- */

void places_sweep(PlaceIndex *index, Heap *heap, const Sleep *sleep) {
    IdMap old = index->buckets;
    index->buckets = (IdMap){0};
    index->entry_count = 0;
    for (const IdEntry *item = old.entries; item && item < old.entries + old.capacity; item++) {
        Bucket *bucket = (Bucket *)(uintptr_t)item->value;
        if (!bucket) continue;
        uint32_t kept = 0;
        for (size_t i = 0; sleep && i < bucket->count; i++) {
            if (sleep_stamp(sleep, bucket->entries[i].agent) == bucket->entries[i].stamp)
                bucket->entries[kept++] = bucket->entries[i];
        }
        index->entry_count += bucket->count = kept;
        if (kept) idmap_put_pointer(&index->buckets, heap, item->id, bucket);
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
