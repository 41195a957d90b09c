/* Shortest paths round polygons, in x and y. A path may run along an edge, and turn at a corner,
 * but not pass between polygons that touch. */
#ifndef THICKET_GEOMETRY_PATH_H
#define THICKET_GEOMETRY_PATH_H

#include "geometry/shape.h"

typedef struct {
    const Object *polygon;
    double low[2], high[2];
    double tolerance; /* a point this close to the edge is on it */
    double winding;   /* 1 if its corners go anticlockwise, otherwise -1 */
    uint8_t state;    /* in the path that is being found */
} Obstacle;

/* All zero but `arena` is open ground. */
typedef struct {
    Arena *arena;
    VECTOR(Obstacle) obstacles;
    VECTOR(struct Corner) corners;
    VECTOR(struct Contact) contacts[2]; /* on the left and the right of one leg */
    VECTOR(struct Wedge) wedges;        /* round one end */
    uint64_t work;                      /* about one unit per edge that was looked at */
} Terrain;

/* Copies the polygon. */
void terrain_add(Terrain *terrain, const Object *polygon);

/* The length of the shortest path; infinite if there is none, or once `work` passes `most_work`. An
 * obstacle that has either end inside it, or within a seam that it forms, doesn't count.
 * `first_turn` gets the end of the first straight leg. */
double path_find(Terrain *terrain, const Cell *from, const Cell *to, uint64_t most_work,
                 Cell *first_turn);

#endif
