/* Finds the points within one radius. Its cells are as large as that radius, so a search looks at a
 * fixed multiple of the area that it covers, however the points are spread. Where they are dense
 * enough the cells are an array; otherwise short runs of cells are hashed. */
#ifndef THICKET_GEOMETRY_GRID_H
#define THICKET_GEOMETRY_GRID_H

#include "geometry/query_results.h"

typedef struct {
    double at[VEC_WIDTH];
    Handle entity;
} GridPoint;

typedef struct Grid {
    struct Grid *next;
    double reach; /* the largest radius that it serves */
    double squared_reach;
    bool is_built;
    bool is_hashed;
    unsigned axes[2];        /* where the points spread most: along a row, and across the rows */
    double scales[2];        /* cells per unit */
    int64_t low[2], high[2]; /* the cells that have points lie within these */
    size_t bucket_count, point_count;
    uint32_t *starts; /* of each bucket's points, and the end of the last */
    GridPoint *points;
    size_t start_capacity, point_capacity;
} Grid;

enum { MAX_GRID_RANGES = 12 };

/* The stretches of buckets, and later of points, that one search looks through. */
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

/* From those of `members` that have no boundary. */
void grid_build(Grid *grid, Heap *heap, Arena *scratch, const Entities *entities,
                const Object *members);
void grid_free(Grid *grid, Heap *heap);

/* A search has three steps, each of which asks for the memory that the next one reads. Taking each
 * step for many probes before the next hides the wait. A probe is from a point, within `reach`. */
void grid_find_buckets(const Grid *grid, const Probe *probe, GridRanges *ranges);
void grid_find_points(const Grid *grid, GridRanges *ranges);
/* The finds have their distances squared. */
void grid_collect(const Grid *grid, const Probe *probe, const GridRanges *ranges,
                  IdRecords *results, Arena *arena);

#endif
