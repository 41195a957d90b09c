/* What a spatial search asks, and what it has found. */
#ifndef THICKET_SPACE_FINDS_H
#define THICKET_SPACE_FINDS_H

#include "base/record.h"
#include "space/shape.h"

/* The think whose fuel pays for measuring from or to polygons. */
typedef struct {
    Tick *tick;
    const Site *site;
} Payer;

typedef struct {
    Shape from;
    double radius;      /* may be infinite */
    Handle excluded;    /* or 0 */
    const Payer *payer; /* NULL if the search is free */
    unsigned lane;      /* of the agent that pays */
} Probe;

/* The distance from the probe to `shape`, one of which is a polygon. If the agent cannot pay, it
 * gets an error, and this distance and all later ones are infinite. */
double probe_polygon_distance(const Probe *probe, Shape shape);

/* A find is a Record: the bits of its distance, which order as distances do, and its handle. */
static inline Record find_of(double distance, Handle entity) {
    return (Record){((Cell){.f = distance}).bits, {entity}};
}
static inline double find_distance(Record find) { return ((Cell){.bits = find.id}).f; }

/* Adds those of `list` that the probe reaches, looking at every one. */
void finds_scan(Records *finds, Arena *arena, const Entities *entities, const Object *list,
                const Probe *probe);
/* Nearest first, and then by id. */
void finds_sort(Records *finds, Arena *arena, const Entities *entities);

enum { MOST_RANKED = 32 };

/* A quick way to a list of them all in order, which also works on squared distances. NULL if there
 * are more than MOST_RANKED, or two are about as far. It reads that many whatever the count. */
Object *finds_rank(const Records *finds, Arena *arena);
/* A temporary list of the first `most`. */
Object *finds_list(const Records *finds, Arena *arena, size_t most);

/* The same, of the nearest, in order. */
Object *finds_nearest(Records *finds, Arena *arena, const Entities *entities, size_t most);

/* Of such a list; 0 if it is empty. */
static inline Handle finds_first(const Object *list) {
    return object_count(list) ? list->cells->entity : 0;
}

#endif
