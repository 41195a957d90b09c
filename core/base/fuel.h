/* The errors of one block's agents, and the fuel that bounds the work of each think. */
#ifndef THICKET_BASE_FUEL_H
#define THICKET_BASE_FUEL_H

#include "base/lanes.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/site.h"

typedef struct {
    const Site *site;
    const char *message;
} Fault;

typedef struct {
    Lanes lanes;              /* the agents whose status is error, until a `catch` clears it */
    Fault faults[LANE_COUNT]; /* set only for those lanes */
} Errors;

typedef struct {
    Lanes has_spent;
    size_t left[LANE_COUNT]; /* set only for the lanes of `has_spent` */
} Fuel;

/* An agent that has an error already keeps that first error. */
void errors_add(Errors *errors, Lanes lanes, const Site *site, const char *message);
/* Gives the agent the error for having no fuel left. The message is made in `arena`. */
void fuel_run_out(Fuel *fuel, Errors *errors, Arena *arena, unsigned lane, const Site *site);

static inline size_t fuel_left(const Fuel *fuel, unsigned lane) {
    return has_lane(fuel->has_spent, lane) ? fuel->left[lane] : FUEL_PER_THINK;
}

/* Returns false if the agent did not have enough. The caller must then call fuel_run_out. */
static inline bool fuel_take(Fuel *fuel, unsigned lane, size_t amount) {
    size_t left = fuel_left(fuel, lane);
    fuel->has_spent |= lane_bit(lane);
    fuel->left[lane] = left - amount;
    return amount <= left;
}

#endif
