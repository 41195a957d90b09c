/* The game and the floor of guard.brain. */
#include "load/floor.h"

extern const char guard_brain[];

enum { HP, ENEMY_DIST, AMMO, NOISE, HUNGER, FIELDS };

static const ScriptField fields[FIELDS] = {
    {"hp", 40, 100},    {"enemy_dist", 10, 80}, {"ammo", 20, 6},
    {"noise", 16, 100}, {"hunger", 64, 100},
};

enum {
    FLEE,
    RELOAD,
    MELEE,
    AIM,
    SHOOT,
    TURN,
    INVESTIGATE,
    GOTO_FOOD,
    EAT,
    PATROL,
    LOOK_AROUND,
    REST,
    ACTIONS
};

static const ScriptAction actions[ACTIONS] = {
    {"flee", .ticks = 8},        {"reload", .ticks = 6},      {"melee", .ticks = 3},
    {"aim", .ticks = 2},         {"shoot", .ticks = 2},       {"turn", .ticks = 2},
    {"investigate", .ticks = 9}, {"goto_food", .ticks = 7},   {"eat", .ticks = 5},
    {"patrol", .ticks = 10},     {"look_around", .ticks = 4}, {"rest", .ticks = 6},
};

/* Each branch of the tree is a run of consecutive actions. */
typedef struct {
    uint32_t first, last;
} Branch;

/* An agent's memory is its action plus one, so that it starts with none. */
#define NO_ACTION UINT32_MAX

static void decide(Floor *floor) {
    const int32_t *hp = floor->field[HP], *enemy_dist = floor->field[ENEMY_DIST];
    const int32_t *ammo = floor->field[AMMO], *noise = floor->field[NOISE];
    const int32_t *hunger = floor->field[HUNGER];
    const uint32_t agents = floor->game->agents;
    uint32_t *memory = floor->memory;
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

        uint32_t action = memory[i] - 1;
        if (action < branch.first || action > branch.last) {
            if (action != NO_ACTION && !floor->finished[i]) floor->cancelled_agent[cancels++] = i;
            action = branch.first;
        } else if (floor->finished[i]) action = action < branch.last ? action + 1 : NO_ACTION;
        else continue;

        memory[i] = action + 1;
        floor->finished[i] = false;
        if (action == NO_ACTION) continue;
        floor->started_agent[starts] = i;
        floor->started_action[starts++] = action;
    }
    floor->cancel_count = cancels;
    floor->start_count = starts;
}

const Script guard_script = {
    .name = "guard",
    .brain = guard_brain,
    .fields = fields,
    .field_count = FIELDS,
    .actions = actions,
    .action_count = ACTIONS,
    .channel_count = 1,
    .decide = decide,
    .memory_size = sizeof(uint32_t),
};
