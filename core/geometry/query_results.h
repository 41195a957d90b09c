/* What a spatial search asks, and what it has found. */
#ifndef THICKET_GEOMETRY_QUERY_RESULTS_H
#define THICKET_GEOMETRY_QUERY_RESULTS_H

#include "base/fuel.h"
#include "base/record.h"
#include "geometry/shape.h"

/* The think whose fuel pays for measuring from or to polygons. */
typedef struct {
    Fuel *fuel;
    Errors *errors;
    Arena *messages;
    const Site *site;
} FuelAccount;

typedef struct {
    Shape from;
    double radius;              /* may be infinite */
    Handle excluded;            /* or 0 */
    const FuelAccount *account; /* NULL if the search is free */
    unsigned lane;              /* of the agent that pays */
} Probe;

/* The distance from the probe to `shape`, one of which is a polygon. If the agent cannot pay, it
 * gets an error, and this distance and all later ones are infinite. */
double probe_polygon_distance(const Probe *probe, Shape shape);

/* A find is a IdRecord: the bits of its distance, which order as distances do, and its handle. */
static inline IdRecord query_result(double distance, Handle entity) {
    return (IdRecord){((Cell){.f = distance}).bits, {entity}};
}
static inline double query_result_distance(IdRecord find) { return ((Cell){.bits = find.id}).f; }

/* Adds those of `list` that the probe reaches, looking at every one. */
void query_results_scan(IdRecords *results, Arena *arena, const Entities *entities,
                        const Object *list, const Probe *probe);
/* Nearest first, and then by id. */
void query_results_sort(IdRecords *results, Arena *arena, const Entities *entities);

enum { MAX_RANKED = 32 };

/* A quick way to a list of them all in order, which also works on squared distances. NULL if there
 * are more than MAX_RANKED, or two are about as far. It reads that many whatever the count. */
Object *query_results_rank(const IdRecords *results, Arena *arena);
/* A temporary list of the first `most`. */
Object *query_results_list(const IdRecords *results, Arena *arena, size_t most);

/* The same, of the nearest, in order. */
Object *query_results_nearest(IdRecords *results, Arena *arena, const Entities *entities,
                              size_t most);

/* Of such a list; 0 if it is empty. */
static inline Handle query_results_first(const Object *list) {
    return object_count(list) ? list->cells->entity : 0;
}

#endif
