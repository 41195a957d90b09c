/* A uniform grid that finds the points within one radius. The size of the grid's cells follows from
 * that radius. So a search looks at a fixed multiple of its own area, however the points are
 * spread.
 *
 * The points are sorted into buckets. If the points are dense enough, each cell has its own bucket.
 * Otherwise short segments of a row are hashed to buckets. For example, `starts` = {0, 2, 2, 5}
 * means that bucket 0 has points 0 and 1, bucket 1 is empty, and bucket 2 has points 2 to 4.
 *
 * Some of the points are gaps, which lie at infinity, so that no search finds them. Removing a
 * point leaves a gap. Adding a point shifts the points between its bucket and the nearest gap. */
#ifndef THICKET_GEOMETRY_GRID_H
#define THICKET_GEOMETRY_GRID_H

#include "geometry/query_results.h"

/* A point is one cell in each of four arrays, so that a search can load several at once. The first
 * three arrays have the coordinates. */
enum { GRID_ENTITIES = VEC_WIDTH, GRID_ARRAYS };

typedef struct Grid {
    struct Grid *next;
    double reach; /* the largest radius that the grid supports */
    double squared_reach;
    bool is_built;
    bool is_hashed;
    bool has_outliers; /* points were added outside the bounds, and are in the cells at the edge */
    unsigned axes[2];  /* the two widest axes: along a row, and across the rows */
    double scales[2];  /* cells per unit */
    int64_t low[2], high[2];          /* the cells that have points lie within these */
    size_t bucket_count, point_count; /* gaps are not counted */
    size_t edit_work;  /* the points that slow edits have passed over since the build */
    size_t idle_edits; /* for the grid's owner: the edits since the last search */
    uint32_t *starts;  /* of each bucket's points, and the end of the last */
    Cell *points;      /* the four arrays, one after another */
    size_t array_length;
    size_t start_capacity, point_capacity;
} Grid;

enum { MAX_GRID_RANGES = 12 };

/* The index ranges that one search reads. They are first ranges of buckets, and then ranges of
 * points. */
typedef struct {
    uint32_t count;
    uint32_t from[MAX_GRID_RANGES], to[MAX_GRID_RANGES];
} GridRanges;

static inline size_t grid_ranges_length(const GridRanges *ranges) {
    size_t length = 0;
    for (uint32_t i = 0; i < ranges->count; i++) length += ranges->to[i] - ranges->from[i];
    return length;
}

static inline bool grid_supports_radius(double radius) {
    return radius > 0x1p-100 && radius < 0x1p100;
}

/* Builds the grid from the members that have no boundary. */
void grid_build(Grid *grid, Heap *heap, Arena *scratch, const Entities *entities,
                const Object *members);
void grid_free(Grid *grid, Heap *heap);

/* Each of these clears `is_built` when edits have become so slow that a new build is cheaper. A
 * point must be removed with the position that it had in the grid. */
void grid_add(Grid *grid, const double *at, Handle entity);
void grid_remove(Grid *grid, const double *at, Handle entity);

/* A search has three steps, and each step prefetches the memory that the next step reads. Run each
 * step for many probes before the next step, so that the cache misses overlap. The probe must start
 * from a point, and its radius must not be above `reach`. */
void grid_find_buckets(const Grid *grid, const Probe *probe, GridRanges *ranges);
void grid_find_points(const Grid *grid, GridRanges *ranges);
/* Runs the last step for up to 64 probes, and skips those whose grid is NULL. Returns the points
 * within the radius, with their squared distances. Those of probe n are from `starts[n]` up to
 * `starts[n + 1]`. There is room for MAX_RANKED more results after the last. */
IdRecord *grid_collect(const Grid *const *grids, const Probe *probes, const GridRanges *ranges,
                       size_t count, size_t *starts, Arena *arena);

#endif
