/* Shortest paths around polygons, in x and y. A path may run along an edge and turn at a corner,
 * but cannot pass between polygons that touch. A "leg" is one straight segment of a path. A "seam"
 * is a point or an edge where two polygons touch. */
#ifndef THICKET_GEOMETRY_PATH_H
#define THICKET_GEOMETRY_PATH_H

#include "geometry/shape.h"

typedef struct {
    const Object *polygon;
    double low[2], high[2];
    double tolerance; /* a point this close to the edge is on it */
    double winding;   /* 1 if its corners go anticlockwise, otherwise -1 */
    uint8_t state;    /* OBSTACLE_UNSEEN and so on, during one search */
} Obstacle;

/* A set of obstacles, and buffers for searching. To start with no obstacles, set `arena` and leave
 * the rest zero. */
typedef struct {
    Arena *arena;
    VECTOR(Obstacle) obstacles;
    VECTOR(struct Corner) corners;
    VECTOR(struct Contact) contacts[2]; /* on the left and the right of one leg */
    VECTOR(struct Wedge) wedges;        /* around the start or the end of the path */
    uint64_t work;                      /* about one unit per edge that was looked at */
} Terrain;

/* Copies the polygon. */
void terrain_add(Terrain *terrain, const Object *polygon);

/* Returns the length of the shortest path. The result is infinite if there is no path, or if `work`
 * passes `most_work`. An obstacle is ignored if `from` or `to` is inside it, or inside one of its
 * seams. `first_turn` gets the end of the first leg. */
double path_find(Terrain *terrain, const Cell *from, const Cell *to, uint64_t most_work,
                 Cell *first_turn);

#endif
