/* The input of a spatial search (a Probe), and the sorting and listing of its results. */
#ifndef THICKET_GEOMETRY_QUERY_RESULTS_H
#define THICKET_GEOMETRY_QUERY_RESULTS_H

#include "base/fuel.h"
#include "base/id_sort.h"
#include "geometry/shape.h"

/* The fuel that pays for distances from or to polygons, and where to report that the fuel ran
 * out. */
typedef struct {
    Fuel *fuel;
    Errors *errors;
    Arena *messages;
    const Site *site;
} FuelAccount;

/* One search: the entities within `radius` of `from`, except for `excluded`. */
typedef struct {
    Shape from;
    double radius;              /* may be infinite */
    Handle excluded;            /* or 0 */
    const FuelAccount *account; /* NULL if the search uses no fuel */
    unsigned lane;              /* of the agent that pays */
} Probe;

/* The distance from the probe to `shape`, one of which is a polygon. If the agent cannot pay, it
 * gets an error, and this distance and all later ones are infinite. */
double probe_polygon_distance(const Probe *probe, Shape shape);

/* A result is an IdRecord. Its id is the bits of the distance, which sort in the same order as the
 * distances. Its number is the entity's handle. */
static inline IdRecord query_result(double distance, Handle entity) {
    return (IdRecord){((Cell){.f = distance}).bits, {entity}};
}
static inline double query_result_distance(IdRecord result) {
    return ((Cell){.bits = result.id}).f;
}

/* Adds the entities of `list` that are within the probe's radius, by a linear scan. */
void query_results_scan(IdRecords *results, Arena *arena, const Entities *entities,
                        const Object *list, const Probe *probe);
/* Sorts by distance, and equal distances by id. */
void query_results_sort(IdRecords *results, Arena *arena, const Entities *entities);

enum { MAX_RANKED = 32 };

/* Writes a sorted list for each of up to 64 searches, faster than query_results_sort. The results
 * of search n are from `starts[n]` up to `starts[n + 1]`, and their distances may be squared. A
 * list is NULL if there are more than MAX_RANKED results, or if two distances are nearly equal.
 * `results` must have memory for MAX_RANKED more items. */
void query_results_rank(const IdRecord *results, const size_t *starts, size_t count, Object **lists,
                        Arena *arena);
/* Returns a temporary list of the entities of the first `most` results. */
Object *query_results_list(const IdRecords *results, Arena *arena, size_t most);

/* Returns a temporary list of the `most` nearest entities, nearest first. */
Object *query_results_nearest(IdRecords *results, Arena *arena, const Entities *entities,
                              size_t most);

/* Returns the first entity of such a list, or 0 if the list is empty. */
static inline Handle query_results_first(const Object *list) {
    return object_count(list) ? list->cells->entity : 0;
}

#endif
