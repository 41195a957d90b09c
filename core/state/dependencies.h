/* Records what a think has read, so that its agent can sleep until one of those things changes.
 * sleep.h describes sleep as a whole.
 *
 * An agent always depends on its own values, results and signals, so those are not recorded. The
 * other dependencies are of three kinds:
 * - A deadline, such as the end of a `wait`.
 * - A topic, which is one thing that many agents read, such as a global or the list of a tag.
 * - A place, which is one entity, or the members of a group within a sphere.
 *
 * An entity is recorded where a think finds it: in a variable, in a tag or by a search. Later reads
 * of that entity's fields, tags and claims then need no record of their own. For example,
 * `target.hp` records the entity in `target`, and any change to that entity wakes the agent.
 *
 * The functions that take a Tick do nothing unless the block is being recorded. */
#ifndef THICKET_STATE_DEPENDENCIES_H
#define THICKET_STATE_DEPENDENCIES_H

#include "geometry/shape.h"
#include "state/sleep.h"
#include "state/tick.h"

/* An agent that reads more than MOST_PLACES depends on topics that include them. The limit is
 * enough for a raid of 40 members, each with a target and a pet. */
enum { FEW_PLACES = 12, MOST_PLACES = 128 };

/* The places of an agent that has more than FEW_PLACES. */
typedef struct {
    uint8_t table[2 * MOST_PLACES]; /* a hash table of indexes into `items`, plus 1 */
    Place items[MOST_PLACES];
} ManyPlaces;

/* What the agents of one block have read in one think. */
typedef struct Dependencies {
    Lanes awake; /* the lanes that must think again, whatever they have read */
    Lanes has_deadline, has_places, has_many_places;
    Topics topics;
    struct SavedVars *saved_vars;        /* see eval/recorded_think.c */
    uint8_t place_counts[LANE_COUNT];    /* set only for the lanes of `has_places` */
    Time deadlines[LANE_COUNT];          /* set only for the lanes of `has_deadline` */
    size_t many_place_reads;             /* how often a place was looked up in a ManyPlaces */
    ManyPlaces *many_places[LANE_COUNT]; /* in the tick's buffers; for `has_many_places` */
    Place few_places[LANE_COUNT][FEW_PLACES];
} Dependencies;

static inline const Place *dependencies_places(const Dependencies *dependencies, unsigned lane) {
    return has_lane(dependencies->has_many_places, lane) ? dependencies->many_places[lane]->items
                                                         : dependencies->few_places[lane];
}

/* Starts to record the think of the tick's block. */
void dependencies_begin(Tick *tick, Dependencies *dependencies);
void dependencies_free(const Tick *tick, Dependencies *dependencies);

void dependencies_add_topic(Dependencies *dependencies, uint32_t topic, Lanes lanes);
void dependencies_add_deadlines(Dependencies *dependencies, Time now, const Cell *times,
                                Lanes lanes);
void dependencies_add_entities(const Tick *tick, const Type *type, Values values);
void dependencies_add_expression(const Tick *tick, const Expr *expr, Lanes lanes);

/* The members of the group within `radius` of `from`. With `only_count`, the agent has read only
 * how many there are. Call this only while the block is being recorded. */
void depend_on_area(const Tick *tick, unsigned lane, uint32_t group, Shape from, double radius,
                    bool only_count);

/* The agent has read only whether each lane's entity still exists, has its tags, and is near enough
 * for a finite distance. Call this only while the block is being recorded. */
void depend_on_existence(const Tick *tick, const Cell *entities, Lanes lanes);

static inline bool is_recording(const Tick *tick) { return UNLIKELY(tick->cursor.dependencies); }

/* For a think that has done or read something that no dependency can describe. */
static inline void keep_awake(const Tick *tick, Lanes lanes) {
    if (is_recording(tick)) tick->cursor.dependencies->awake |= lanes;
}

static inline void depend_on_topic(const Tick *tick, uint32_t topic, Lanes lanes) {
    if (is_recording(tick)) dependencies_add_topic(tick->cursor.dependencies, topic, lanes);
}

/* A variable of the world. */
static inline void depend_on_global(const Tick *tick, const Variable *global, Lanes lanes) {
    if (is_recording(tick)) depend_on_topic(tick, global_topic(tick->world->brain, global), lanes);
}

/* The think has compared each lane's time with the clock. */
static inline void depend_on_deadlines(const Tick *tick, const Cell *times, Lanes lanes) {
    if (is_recording(tick))
        dependencies_add_deadlines(tick->cursor.dependencies, tick->now, times, lanes);
}

/* All entities in these values, which may be of any type. */
static inline void depend_on_entities(const Tick *tick, const Type *type, Values values) {
    if (is_recording(tick)) dependencies_add_entities(tick, type, values);
}

/* All that the expression could read of the world. It is for lanes that take the result from a
 * cache, and do not evaluate the expression. */
static inline void depend_on_expression(const Tick *tick, const Expr *expr, Lanes lanes) {
    if (is_recording(tick)) dependencies_add_expression(tick, expr, lanes);
}

#endif
