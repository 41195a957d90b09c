#include "load/guard_floor.h"

#include <stdlib.h>

#include "support/system.h"

enum { NO_ACTION = GUARD_ACTIONS };

struct GuardFloor {
    GuardGame *game;
    int64_t deciding_ns;

    /* By agent. An agent has one action at a time, so its id serves as the ticket. */
    int32_t *field[GUARD_FIELDS];
    uint32_t *action;
    bool *finished;

    /* This tick's commands. */
    uint64_t *cancelled, *started;
    uint32_t *started_action;
    size_t cancel_count, start_count;
};

GuardFloor *guard_floor_create(uint32_t agents) {
    GuardFloor *floor = allocate(1, sizeof *floor);
    floor->game = guard_game_create(agents, false);
    for (GuardField k = 0; k < GUARD_FIELDS; k++)
        floor->field[k] = allocate(agents, sizeof(int32_t));
    floor->action = allocate(agents, sizeof *floor->action);
    floor->finished = allocate(agents, sizeof *floor->finished);
    floor->cancelled = allocate(agents, sizeof *floor->cancelled);
    floor->started = allocate(agents, sizeof *floor->started);
    floor->started_action = allocate(agents, sizeof *floor->started_action);
    for (uint32_t i = 0; i < agents; i++) floor->action[i] = NO_ACTION;
    return floor;
}

void guard_floor_destroy(GuardFloor *floor) {
    guard_game_destroy(floor->game);
    for (GuardField k = 0; k < GUARD_FIELDS; k++) free(floor->field[k]);
    free(floor->action);
    free(floor->finished);
    free(floor->cancelled);
    free(floor->started);
    free(floor->started_action);
    free(floor);
}

static void apply_news(GuardFloor *floor) {
    const GuardGame *game = floor->game;
    for (GuardField k = 0; k < GUARD_FIELDS; k++) {
        const GuardColumn *column = &game->columns[k];
        for (size_t i = 0; i < column->count; i++)
            floor->field[k][column->agent[i]] = column->value[i];
    }
    for (size_t i = 0; i < game->succeeded_count; i++) floor->finished[game->succeeded[i]] = true;
}

/* Each branch of the tree is a run of consecutive actions. */
typedef struct {
    uint32_t first, last;
} Branch;

static void decide(GuardFloor *floor) {
    const int32_t *hp = floor->field[HP], *enemy_dist = floor->field[ENEMY_DIST];
    const int32_t *ammo = floor->field[AMMO], *noise = floor->field[NOISE];
    const int32_t *hunger = floor->field[HUNGER];
    const uint32_t agents = floor->game->agents;
    size_t cancels = 0, starts = 0;
    for (uint32_t i = 0; i < agents; i++) {
        Branch branch;
        if (hp[i] < 25 && enemy_dist[i] < 30) branch = (Branch){FLEE, FLEE};
        else if (enemy_dist[i] < 20) {
            if (ammo[i] == 0) branch = (Branch){RELOAD, RELOAD};
            else if (enemy_dist[i] < 3) branch = (Branch){MELEE, MELEE};
            else branch = (Branch){AIM, SHOOT};
        } else if (noise[i] > 80) branch = (Branch){TURN, INVESTIGATE};
        else if (hunger[i] > 70) branch = (Branch){GOTO_FOOD, EAT};
        else branch = (Branch){PATROL, REST};

        uint32_t action = floor->action[i];
        if (action < branch.first || action > branch.last) {
            if (action != NO_ACTION && !floor->finished[i]) floor->cancelled[cancels++] = i;
            action = branch.first;
        } else if (floor->finished[i]) action = action < branch.last ? action + 1 : NO_ACTION;
        else continue;

        floor->action[i] = action;
        floor->finished[i] = false;
        if (action == NO_ACTION) continue;
        floor->started[starts] = i;
        floor->started_action[starts++] = action;
    }
    floor->cancel_count = cancels;
    floor->start_count = starts;
}

GuardTotals guard_floor_play(GuardFloor *floor, uint32_t ticks) {
    while (floor->game->tick < ticks) {
        guard_game_input(floor->game);
        apply_news(floor);
        int64_t began = now_ns();
        decide(floor);
        floor->deciding_ns += now_ns() - began;
        thk_tick_output output = {
            .actions = guard_actions,
            .action_count = GUARD_ACTIONS,
            .cancel = {floor->cancel_count, floor->cancelled, floor->cancelled},
            .start = {floor->start_count, floor->started, floor->started, floor->started_action,
                      .arguments = NULL},
        };
        guard_game_output(floor->game, &output);
    }
    return floor->game->totals;
}

int64_t guard_floor_ns(const GuardFloor *floor) { return floor->deciding_ns; }
