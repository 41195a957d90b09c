#include "space/crowd.h"

#include <math.h>
#include <stdlib.h>

#include "load/workload.h"
#include "support/system.h"

extern const char crowd_brain[];

enum {
    /* Positions are whole steps, so that 32-bit and 64-bit floats agree on every near distance. */
    STEPS_PER_UNIT = 16,
    TOP_SPEED = 4, /* steps per tick, along each axis */
    ENEMIES_IN_RADIUS = 10,
    CLUSTER_AGENTS = 100,
    CLUSTER_SIDE = 32,
    SPARSE_MAP_SIDE = 1000000,
    HP_RANGE = 100,
    HP_PERIOD = 40, /* ticks */
};

double crowd_side(uint32_t agents) {
    return RADIUS * sqrt(acos(-1) * agents / TEAMS / ENEMIES_IN_RADIUS);
}

Crowd *crowd_create(CrowdRules rules, uint32_t agents) {
    static const char *const trees[QUESTIONS][TEAMS] = {
        [WEAKEST] = {"red_weakest", "blue_weakest"},
        [NEAREST_WOUNDED] = {"red_wounded", "blue_wounded"},
        [COUNT_NEAR] = {"red_count", "blue_count"},
    };
    Crowd *crowd = thk_wire_allocate(sizeof *crowd);
    *crowd = (Crowd){
        .rules = rules,
        .agents = agents,
        .pos = thk_wire_allocate_array(agents, sizeof *crowd->pos),
        .hp = thk_wire_allocate_array(agents, sizeof *crowd->hp),
        .id = thk_wire_allocate_array(agents, sizeof *crowd->id),
        .trees = thk_wire_allocate_array(agents, sizeof *crowd->trees),
        .tags = thk_wire_allocate_array(agents, sizeof *crowd->tags),
        .team_names = {thk_string("red"), thk_string("blue")},
    };
    for (uint32_t i = 0; i < agents; i++) {
        crowd->id[i] = i + 1;
        crowd->trees[i] = thk_string(trees[rules.question][i % TEAMS]);
        crowd->tags[i] = thk_array(&crowd->team_names[i % TEAMS], 1);
    }
    return crowd;
}

void crowd_destroy(Crowd *crowd) {
    free(crowd->pos);
    free(crowd->hp);
    free(crowd->id);
    free(crowd->trees);
    free(crowd->tags);
    free(crowd);
}

/* A coordinate that goes to and fro between 0 and `side` steps, at a speed of its own. */
static float drift(uint32_t seed, uint32_t tick, uint32_t side) {
    uint32_t start = mix(seed), speed = 1 + mix(start) % TOP_SPEED;
    uint32_t along = (start % (2 * side) + speed * tick) % (2 * side);
    return (float)(along < side ? along : 2 * side - along) / STEPS_PER_UNIT;
}

void crowd_move(Crowd *crowd) {
    const bool clustered = crowd->rules.clustered;
    const uint32_t side =
        (uint32_t)((clustered ? CLUSTER_SIDE : crowd_side(crowd->agents)) * STEPS_PER_UNIT);
    const uint32_t clusters = (crowd->agents + CLUSTER_AGENTS - 1) / CLUSTER_AGENTS;
    for (uint32_t i = 0; i < crowd->agents; i++) {
        Point *pos = &crowd->pos[i];
        pos->x = drift(3 * i + 1, crowd->tick, side);
        pos->y = drift(3 * i + 2, crowd->tick, side);
        crowd->hp[i] = (int32_t)(mix(mix(3 * i) + (crowd->tick + i) / HP_PERIOD) % HP_RANGE);
        if (!clustered) continue;
        uint32_t place = mix(1 + i / TEAMS % clusters);
        pos->x += (float)(place % SPARSE_MAP_SIDE);
        pos->y += (float)(mix(place) % SPARSE_MAP_SIDE);
    }
}

void crowd_end_tick(Crowd *crowd, const thk_starts *events) {
    for (size_t i = 0; i < events->count && i < events->argument_count; i++) {
        uint64_t answer = 0; /* stands for none */
        thk_to_uint(events->arguments[i], &answer);
        uint32_t hash = mix((uint32_t)events->agent[i] * 31 + crowd->tick * 7919);
        crowd->totals.checksum += mix(hash + (uint32_t)answer);
    }
    crowd->totals.starts += events->count;
    crowd->tick++;
}

/* ---- As a Simulation plays it ---- */

static void *begin(const Simulation *simulation, uint32_t world, bool snapshots) {
    (void)world;
    (void)snapshots;
    return crowd_create(*(const CrowdRules *)simulation->rules, simulation->agents);
}

static thk_tick_input input(void *game) {
    Crowd *crowd = game;
    crowd_move(crowd);
    thk_entry *column = crowd->columns;
    *column++ = thk_pair("id", thk_packed(THK_U32, crowd->id, crowd->agents));
    *column++ = thk_pair("pos", thk_packed(THK_F32, crowd->pos, 3 * (size_t)crowd->agents));
    *column++ = thk_pair("hp", thk_packed(THK_I32, crowd->hp, crowd->agents));
    if (crowd->tick == 0) {
        *column++ = thk_pair("tree", thk_array(crowd->trees, crowd->agents));
        *column++ = thk_pair("tags", thk_array(crowd->tags, crowd->agents));
    }
    crowd->update = thk_map(crowd->columns, (size_t)(column - crowd->columns));
    return (thk_tick_input){.dt = 1.0 / SCRIPT_TICKS_PER_SECOND,
                            .update = thk_array(&crowd->update, 1)};
}

static void output(void *game, const thk_tick_output *commands) {
    crowd_end_tick(game, &commands->start);
}

static Totals end(void *game) {
    Totals totals = ((Crowd *)game)->totals;
    crowd_destroy(game);
    return totals;
}

Simulation crowd_simulation(const CrowdRules *rules, uint32_t agents, uint32_t ticks) {
    static const GameCallbacks side = {begin, input, output, end, crowd_floor};
    return (Simulation){"crowd", crowd_brain, &side, rules, .worlds = 1, agents, ticks};
}
