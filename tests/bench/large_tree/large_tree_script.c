/* The game and the floor of large_tree.brain. Each behaviour is a function with the name of its
 * tree, and a villager remembers which one is running and how far it has got. Times are in ticks.
 */
#include "large_tree/large_tree_script.h"

#include "load/floor.h"

extern const char large_tree_brain[];

enum { ROLE, HP, ENEMY_DIST, AMMO, NOISE, HUNGER, FATIGUE, WEALTH, FIELDS };
enum { ROLES = 6, SECOND = SCRIPT_TICKS_PER_SECOND };

static const ScriptField fields[FIELDS] = {
    {"role", 97, ROLES}, {"hp", 40, 100},     {"enemy_dist", 14, 100}, {"ammo", 20, 6},
    {"noise", 16, 100},  {"hunger", 64, 100}, {"fatigue", 50, 100},    {"wealth", 30, 100},
};

typedef enum { LEGS, HANDS, LIMBS } Limb;

/* Constant, name, ticks, limb, and one in how many fails. */
#define LARGE_TREE_ACTIONS(X)                                                                      \
    X(RUN, "run", 7, LEGS, 5)                                                                      \
    X(HIDE, "hide", 6, LEGS, 0)                                                                    \
    X(STRAFE, "strafe", 3, LEGS, 0)                                                                \
    X(WALK, "walk", 5, LEGS, 6)                                                                    \
    X(KNEEL, "kneel", 4, LEGS, 0)                                                                  \
    X(SLEEP, "sleep", 9, LEGS, 0)                                                                  \
    X(CARRY, "carry", 3, LEGS, 0)                                                                  \
    X(PACE, "pace", 6, LEGS, 0)                                                                    \
    X(MARCH, "march", 8, LEGS, 0)                                                                  \
    X(BANDAGE, "bandage", 3, HANDS, 2)                                                             \
    X(RELOAD, "reload", 6, HANDS, 0)                                                               \
    X(AIM, "aim", 2, HANDS, 0)                                                                     \
    X(SHOOT, "shoot", 2, HANDS, 4)                                                                 \
    X(SEARCH, "search", 7, HANDS, 0)                                                               \
    X(EAT, "eat", 5, HANDS, 0)                                                                     \
    X(HAGGLE, "haggle", 4, HANDS, 2)                                                               \
    X(PAY, "pay", 2, HANDS, 0)                                                                     \
    X(UNPACK, "unpack", 2, HANDS, 0)                                                               \
    X(DIG, "dig", 3, HANDS, 0)                                                                     \
    X(SAW, "saw", 4, HANDS, 0)                                                                     \
    X(NAIL, "nail", 3, HANDS, 0)                                                                   \
    X(WHISTLE, "whistle", 3, HANDS, 0)                                                             \
    X(SAY, "say", 0, HANDS, 0)

#define ACTION_CONSTANT(constant, ...) constant,
#define ACTION_ENTRY(constant, ...) {__VA_ARGS__},
typedef enum { LARGE_TREE_ACTIONS(ACTION_CONSTANT) ACTIONS } Action;
static const ScriptAction actions[ACTIONS] = {LARGE_TREE_ACTIONS(ACTION_ENTRY)};

/* The arguments of `life`. */
typedef struct {
    int32_t nerve, range, calm, price, zeal;
    uint32_t patience, beat;
} Role;

static const Role roles[ROLES] = {
    {20, 20, 85, 80, 2, 6, 12}, {35, 8, 90, 70, 3, 9, 16},  {25, 12, 80, 90, 1, 5, 10},
    {40, 5, 95, 85, 2, 10, 20}, {15, 25, 75, 75, 4, 7, 14}, {30, 15, 88, 65, 3, 4, 18},
};

typedef enum {
    NOTHING,
    ESCAPE,
    HEAL,
    FIGHT,
    REARM, /* the first branch of `fight` */
    INVESTIGATE,
    DINE,
    PRAY,
    TRADE,
    GOSSIP,
    DOZE,
    MINE,
    CRAFT,
    PATROL,
    BEHAVIOURS
} Behaviour;

/* Kept memory, which belongs to a call site and so to a role. */
typedef struct {
    uint32_t heal_ready, trade_ready, gossip_ready;
    uint32_t whistle_due; /* 0 before the first visit */
    int32_t prayers;
} Habits;

typedef struct {
    uint8_t role, running; /* a Behaviour */
    uint8_t step, rounds;  /* of the running behaviour */
    bool busy[LIMBS];
    int16_t stress;
    uint32_t deadline;
    uint32_t unpacked_for; /* the one tick on which `once` still remembers; 0 for none */
} Villager;

typedef struct {
    Floor *floor;
    uint32_t id, now;
    Villager *self;
    const Role *role;
    Habits *habits;
} Mind;

typedef enum { FAILURE, SUCCESS, RUNNING } Status;

/* ---- Actions and interruption ---- */

static inline int32_t sense(const Mind *mind, int field) {
    return mind->floor->field[field][mind->id];
}

static inline void emit(const Mind *mind, Action action, int32_t argument) {
    Floor *floor = mind->floor;
    size_t row = floor->start_count++;
    floor->started_agent[row] = mind->id;
    floor->started_slot[row] = mind->id * LIMBS + actions[action].limb;
    floor->started_action[row] = action;
    floor->arguments[row] = thk_int(argument);
}

static inline Status act(const Mind *mind, Action action, int32_t argument) {
    const uint32_t limb = actions[action].limb, slot = mind->id * LIMBS + limb;
    if (!mind->self->busy[limb]) {
        mind->self->busy[limb] = true;
        mind->floor->finished[slot] = false;
        emit(mind, action, argument);
        return RUNNING;
    }
    if (!mind->floor->finished[slot]) return RUNNING;
    mind->self->busy[limb] = false;
    return mind->floor->failed[slot] ? FAILURE : SUCCESS;
}

static inline void stop(const Mind *mind, Limb limb) {
    Floor *floor = mind->floor;
    const uint32_t slot = mind->id * LIMBS + limb;
    if (mind->self->busy[limb] && !floor->finished[slot]) {
        floor->cancelled_agent[floor->cancel_count] = mind->id;
        floor->cancelled_slot[floor->cancel_count++] = slot;
    }
    mind->self->busy[limb] = false;
}

static inline void switch_to(const Mind *mind, Behaviour behaviour) {
    stop(mind, LEGS);
    stop(mind, HANDS);
    mind->self->running = behaviour;
    mind->self->step = mind->self->rounds = 0;
}

static inline bool is_running(const Mind *mind, Behaviour behaviour) {
    return mind->self->running == behaviour;
}

/* Interrupts whatever else runs. True if `behaviour` was not running. No behaviour ends on the tick
 * on which it is entered, so the interruption need not wait for its status. */
static inline bool enter(const Mind *mind, Behaviour behaviour) {
    if (is_running(mind, behaviour)) return false;
    switch_to(mind, behaviour);
    return true;
}

/* One step of a sequence: success at once if it is past. */
static inline Status step(const Mind *mind, int number, Action action, int32_t argument) {
    if (mind->self->step > number) return SUCCESS;
    Status status = act(mind, action, argument);
    mind->self->step += status == SUCCESS;
    return status;
}

/* ---- Behaviours ---- */

static inline Status escape(const Mind *mind) {
    Villager *self = mind->self;
    const int32_t hp = sense(mind, HP), distance = sense(mind, ENEMY_DIST);
    if (is_running(mind, ESCAPE) ? distance > 60 : hp >= mind->role->nerve || distance >= 30)
        return FAILURE;
    if (enter(mind, ESCAPE)) {
        emit(mind, SAY, hp);
        self->stress = self->stress > 80 ? 100 : self->stress + 20;
        self->deadline = mind->now + mind->role->patience;
    }
    if (self->step == 0) {
        Status status = mind->now < self->deadline ? act(mind, RUN, distance) : FAILURE;
        if (status != FAILURE) return status;
        stop(mind, LEGS);
        self->step = 1;
    }
    return act(mind, HIDE, mind->role->nerve);
}

static inline Status heal(const Mind *mind) {
    const int32_t lack = mind->role->nerve - sense(mind, HP);
    if (lack <= 0 || mind->now < mind->habits->heal_ready) return FAILURE;
    enter(mind, HEAL);
    Status status = act(mind, BANDAGE, lack);
    if (status == RUNNING || (status == FAILURE && ++mind->self->rounds < 3)) return RUNNING;
    mind->habits->heal_ready = mind->now + 2 * SECOND;
    return status;
}

static inline Status rearm(const Mind *mind) {
    if (sense(mind, ENEMY_DIST) >= mind->role->range || sense(mind, AMMO) != 0) return FAILURE;
    enter(mind, REARM);
    return act(mind, RELOAD, mind->role->range);
}

static inline Status fight(const Mind *mind) {
    const int32_t distance = sense(mind, ENEMY_DIST);
    if (distance >= mind->role->range) return FAILURE;
    enter(mind, FIGHT);
    if (step(mind, 0, AIM, distance) == SUCCESS) {
        Status status = act(mind, SHOOT, sense(mind, AMMO));
        if (status == FAILURE || (status == SUCCESS && ++mind->self->rounds == 2)) return status;
    }
    act(mind, STRAFE, mind->role->range);
    return RUNNING;
}

static inline Status investigate(const Mind *mind) {
    Villager *self = mind->self;
    const int32_t noise = sense(mind, NOISE);
    if (!is_running(mind, INVESTIGATE) && noise <= mind->role->calm) return FAILURE;
    if (enter(mind, INVESTIGATE)) self->deadline = mind->now + SECOND / 5;
    if (self->step == 0) {
        Status status = mind->now < self->deadline ? RUNNING : step(mind, 0, WALK, noise);
        if (status != SUCCESS) return status;
        self->deadline = mind->now + mind->role->patience;
    }
    return mind->now < self->deadline ? act(mind, SEARCH, mind->role->calm) : SUCCESS;
}

static inline Status dine(const Mind *mind) {
    Villager *self = mind->self;
    const int32_t hunger = sense(mind, HUNGER);
    if (hunger <= mind->role->calm) return FAILURE;
    enter(mind, DINE);
    if (step(mind, 0, WALK, mind->role->calm) == RUNNING) return RUNNING;
    self->step = 1;
    if (act(mind, EAT, hunger) == RUNNING) return RUNNING;
    self->stress = self->stress < 10 ? 0 : self->stress - 10;
    return SUCCESS;
}

static inline Status pray(const Mind *mind) {
    if (mind->self->stress <= 15 || mind->habits->prayers >= mind->role->zeal) return FAILURE;
    enter(mind, PRAY);
    if (act(mind, KNEEL, mind->self->stress) == RUNNING) return RUNNING;
    mind->self->stress -= 15;
    mind->habits->prayers++;
    return SUCCESS;
}

static inline Status trade(const Mind *mind) {
    const int32_t wealth = sense(mind, WEALTH), price = mind->role->price;
    if (!is_running(mind, TRADE) && (wealth <= price || mind->now < mind->habits->trade_ready))
        return FAILURE;
    enter(mind, TRADE);
    Status status = step(mind, 0, HAGGLE, price);
    if (status == SUCCESS) status = act(mind, PAY, price - 10);
    else if (status == FAILURE && wealth > price + 10) {
        mind->self->step = 1;
        status = act(mind, PAY, price);
    }
    if (status != RUNNING) mind->habits->trade_ready = mind->now + 3 * SECOND / 2;
    return status;
}

static inline Status gossip(const Mind *mind) {
    if (sense(mind, NOISE) >= mind->role->range || mind->now < mind->habits->gossip_ready)
        return FAILURE;
    if (enter(mind, GOSSIP)) {
        emit(mind, SAY, mind->self->stress);
        mind->self->deadline = mind->now + mind->role->patience;
    }
    if (mind->now < mind->self->deadline) return RUNNING;
    mind->habits->gossip_ready = mind->now + SECOND;
    return SUCCESS;
}

static inline Status doze(const Mind *mind) {
    if (enter(mind, DOZE)) mind->self->deadline = mind->now + mind->role->patience;
    return mind->now < mind->self->deadline ? RUNNING : act(mind, SLEEP, sense(mind, FATIGUE));
}

static inline Status mine(const Mind *mind) {
    Villager *self = mind->self;
    const int32_t loads = mind->role->zeal;
    enter(mind, MINE);
    const bool unpacked = self->unpacked_for && self->unpacked_for == mind->now;
    if (!unpacked && act(mind, UNPACK, loads) == RUNNING) return RUNNING;
    self->unpacked_for = mind->now + 1;
    if (step(mind, 0, DIG, sense(mind, WEALTH)) == RUNNING || act(mind, CARRY, loads) == RUNNING)
        return RUNNING;
    self->step = 0;
    return ++self->rounds == loads ? SUCCESS : RUNNING;
}

/* `step` follows the hands, and `rounds` is 1 once the legs have ended. */
static inline Status craft(const Mind *mind) {
    Villager *self = mind->self;
    const int32_t skill = mind->role->zeal;
    enter(mind, CRAFT);
    if (step(mind, 0, SAW, skill) == SUCCESS) step(mind, 1, NAIL, sense(mind, WEALTH));
    if (self->rounds == 0) self->rounds = act(mind, PACE, skill) == SUCCESS;
    return self->step == 2 && self->rounds ? SUCCESS : RUNNING;
}

static inline Status patrol(const Mind *mind) {
    enter(mind, PATROL);
    if (step(mind, 0, MARCH, 0) == SUCCESS && step(mind, 1, MARCH, 1) == SUCCESS) return SUCCESS;
    if (!mind->self->busy[HANDS]) {
        const uint32_t now = mind->now, beat = mind->role->beat;
        const uint32_t due = mind->habits->whistle_due ? mind->habits->whistle_due : now;
        if (now < due) return RUNNING;
        mind->habits->whistle_due = now + beat - (now - due) % beat;
    }
    act(mind, WHISTLE, sense(mind, NOISE));
    return RUNNING;
}

/* The `utility` node. Patrolling always scores above 0, and no option fails. */
static inline Status work(const Mind *mind) {
    const int32_t wealth = sense(mind, WEALTH);
    const double scores[] = {sense(mind, FATIGUE) - 29.75, 70.5 - wealth,
                             wealth - mind->role->nerve + 0.75, mind->role->range + 25.0};
    int best = 0, current = mind->self->running - DOZE;
    for (int i = 1; i < BEHAVIOURS - DOZE; i++) best = scores[i] > scores[best] ? i : best;
    if (current >= 0 && scores[current] > 0 && scores[best] <= scores[current] + 10) best = current;
    switch (DOZE + best) {
    case DOZE: return doze(mind);
    case MINE: return mine(mind);
    case CRAFT: return craft(mind);
    default: return patrol(mind);
    }
}

/* ---- The tree ---- */

/* True if the selector stops at `behaviour`, which gave `status`. */
static inline bool holds(const Mind *mind, Behaviour behaviour, Status status) {
    if (status != RUNNING && is_running(mind, behaviour)) switch_to(mind, NOTHING);
    return status != FAILURE;
}

static inline void life(const Mind *mind) {
    if (holds(mind, ESCAPE, escape(mind)) || holds(mind, HEAL, heal(mind)) ||
        holds(mind, REARM, rearm(mind)) || holds(mind, FIGHT, fight(mind)) ||
        holds(mind, INVESTIGATE, investigate(mind)) || holds(mind, DINE, dine(mind)) ||
        holds(mind, PRAY, pray(mind)) || holds(mind, TRADE, trade(mind)) ||
        holds(mind, GOSSIP, gossip(mind)))
        return;
    if (work(mind) != RUNNING) switch_to(mind, NOTHING);
}

/* The memory is all the villagers, then their habits by role. */
static void decide(Floor *floor) {
    const uint32_t agents = floor->game->agents, now = floor->game->tick;
    Villager *villagers = floor->memory;
    Habits *habits = (Habits *)(villagers + agents);
    floor->cancel_count = floor->start_count = 0;
    for (uint32_t i = 0; i < agents; i++) {
        const int32_t role = floor->field[ROLE][i];
        const Mind mind = {floor, i, now, &villagers[i], &roles[role], &habits[i * ROLES + role]};
        if (villagers[i].role != role) {
            switch_to(&mind, NOTHING);
            villagers[i].role = (uint8_t)role;
            villagers[i].unpacked_for = 0;
        }
        life(&mind);
    }
}

const Script large_tree_script = {
    .name = "villager",
    .brain = large_tree_brain,
    .fields = fields,
    .field_count = FIELDS,
    .actions = actions,
    .action_count = ACTIONS,
    .limb_count = LIMBS,
    .parameter_count = 1,
    .decide = decide,
    .memory_size = sizeof(Villager) + ROLES * sizeof(Habits),
};
