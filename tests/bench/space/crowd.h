/* The game of crowd.brain: two teams that drift through each other. */
#ifndef THICKET_BENCH_CROWD_H
#define THICKET_BENCH_CROWD_H

#include "common/simulation.h"

enum { TEAMS = 2, RADIUS = 10, WOUNDED_BELOW = 50 };

typedef enum { WEAKEST, NEAREST_WOUNDED, COUNT_NEAR, QUESTIONS } Question;

typedef struct {
    Question question;
    bool clustered;
} CrowdRules;

typedef struct {
    float x, y, z;
} Point;

/* Agent i has the id i + 1 and is in team i % TEAMS. */
typedef struct {
    CrowdRules rules;
    uint32_t agents, tick;
    Totals totals;
    Point *pos;
    int32_t *hp;

    /* What the input points to. */
    uint32_t *id;
    thk_value *trees, *tags, team_names[TEAMS], update;
    thk_entry columns[5];
} Crowd;

/* The side of the square in which this many agents each have about 10 enemies within RADIUS. */
double crowd_side(uint32_t agents);

Crowd *crowd_create(CrowdRules rules, uint32_t agents);
void crowd_destroy(Crowd *crowd);

/* Brings `pos` and `hp` up to this tick. */
void crowd_move(Crowd *crowd);

/* Adds the answers that changed to the totals, which ends the tick. */
void crowd_end_tick(Crowd *crowd, const thk_starts *events);

/* Borrows `rules`. */
Simulation crowd_simulation(const CrowdRules *rules, uint32_t agents, uint32_t ticks);

/* A Simulation's floor. */
double crowd_floor(Simulation *simulation);

#endif
