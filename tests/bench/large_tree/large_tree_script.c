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

/* Constant, name, ticks, channel, and one in how many fails. */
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

/* Memory that nodes keep between runs. It belongs to a call site, and so to a role. */
typedef struct {
    uint32_t heal_ready, trade_ready, gossip_ready;
    uint32_t whistle_due; /* 0 before the first visit */
    int32_t prayers;
} KeptMemory;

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
    KeptMemory *kept_memory;
} AgentTick;

typedef enum { FAILURE, SUCCESS, RUNNING } Status;

/* ---- Actions and interruption ---- */

static inline int32_t read_field(const AgentTick *agent_tick, int field) {
    return agent_tick->floor->field[field][agent_tick->id];
}

static inline void emit(const AgentTick *agent_tick, Action action, int32_t argument) {
    Floor *floor = agent_tick->floor;
    size_t row = floor->start_count++;
    floor->started_agent[row] = agent_tick->id;
    floor->started_slot[row] = agent_tick->id * LIMBS + actions[action].channel;
    floor->started_action[row] = action;
    floor->arguments[row] = thk_int(argument);
}

static inline Status act(const AgentTick *agent_tick, Action action, int32_t argument) {
    const uint32_t channel = actions[action].channel, slot = agent_tick->id * LIMBS + channel;
    if (!agent_tick->self->busy[channel]) {
        agent_tick->self->busy[channel] = true;
        agent_tick->floor->finished[slot] = false;
        emit(agent_tick, action, argument);
        return RUNNING;
    }
    if (!agent_tick->floor->finished[slot]) return RUNNING;
    agent_tick->self->busy[channel] = false;
    return agent_tick->floor->failed[slot] ? FAILURE : SUCCESS;
}

static inline void stop(const AgentTick *agent_tick, Limb channel) {
    Floor *floor = agent_tick->floor;
    const uint32_t slot = agent_tick->id * LIMBS + channel;
    if (agent_tick->self->busy[channel] && !floor->finished[slot]) {
        floor->cancelled_agent[floor->cancel_count] = agent_tick->id;
        floor->cancelled_slot[floor->cancel_count++] = slot;
    }
    agent_tick->self->busy[channel] = false;
}

static inline void switch_to(const AgentTick *agent_tick, Behaviour behaviour) {
    stop(agent_tick, LEGS);
    stop(agent_tick, HANDS);
    agent_tick->self->running = behaviour;
    agent_tick->self->step = agent_tick->self->rounds = 0;
}

static inline bool is_running(const AgentTick *agent_tick, Behaviour behaviour) {
    return agent_tick->self->running == behaviour;
}

/* Interrupts whatever else runs. True if `behaviour` was not running. No behaviour ends on the tick
 * on which it is entered, so the interruption need not wait for its status. */
static inline bool enter(const AgentTick *agent_tick, Behaviour behaviour) {
    if (is_running(agent_tick, behaviour)) return false;
    switch_to(agent_tick, behaviour);
    return true;
}

/* One step of a sequence: success at once if it is past. */
static inline Status step(const AgentTick *agent_tick, int number, Action action,
                          int32_t argument) {
    if (agent_tick->self->step > number) return SUCCESS;
    Status status = act(agent_tick, action, argument);
    agent_tick->self->step += status == SUCCESS;
    return status;
}

/* ---- Behaviours ---- */

static inline Status escape(const AgentTick *agent_tick) {
    Villager *self = agent_tick->self;
    const int32_t hp = read_field(agent_tick, HP), distance = read_field(agent_tick, ENEMY_DIST);
    if (is_running(agent_tick, ESCAPE) ? distance > 60
                                       : hp >= agent_tick->role->nerve || distance >= 30)
        return FAILURE;
    if (enter(agent_tick, ESCAPE)) {
        emit(agent_tick, SAY, hp);
        self->stress = self->stress > 80 ? 100 : self->stress + 20;
        self->deadline = agent_tick->now + agent_tick->role->patience;
    }
    if (self->step == 0) {
        Status status = agent_tick->now < self->deadline ? act(agent_tick, RUN, distance) : FAILURE;
        if (status != FAILURE) return status;
        stop(agent_tick, LEGS);
        self->step = 1;
    }
    return act(agent_tick, HIDE, agent_tick->role->nerve);
}

static inline Status heal(const AgentTick *agent_tick) {
    const int32_t lack = agent_tick->role->nerve - read_field(agent_tick, HP);
    if (lack <= 0 || agent_tick->now < agent_tick->kept_memory->heal_ready) return FAILURE;
    enter(agent_tick, HEAL);
    Status status = act(agent_tick, BANDAGE, lack);
    if (status == RUNNING || (status == FAILURE && ++agent_tick->self->rounds < 3)) return RUNNING;
    agent_tick->kept_memory->heal_ready = agent_tick->now + 2 * SECOND;
    return status;
}

static inline Status rearm(const AgentTick *agent_tick) {
    if (read_field(agent_tick, ENEMY_DIST) >= agent_tick->role->range ||
        read_field(agent_tick, AMMO) != 0)
        return FAILURE;
    enter(agent_tick, REARM);
    return act(agent_tick, RELOAD, agent_tick->role->range);
}

static inline Status fight(const AgentTick *agent_tick) {
    const int32_t distance = read_field(agent_tick, ENEMY_DIST);
    if (distance >= agent_tick->role->range) return FAILURE;
    enter(agent_tick, FIGHT);
    if (step(agent_tick, 0, AIM, distance) == SUCCESS) {
        Status status = act(agent_tick, SHOOT, read_field(agent_tick, AMMO));
        if (status == FAILURE || (status == SUCCESS && ++agent_tick->self->rounds == 2))
            return status;
    }
    act(agent_tick, STRAFE, agent_tick->role->range);
    return RUNNING;
}

static inline Status investigate(const AgentTick *agent_tick) {
    Villager *self = agent_tick->self;
    const int32_t noise = read_field(agent_tick, NOISE);
    if (!is_running(agent_tick, INVESTIGATE) && noise <= agent_tick->role->calm) return FAILURE;
    if (enter(agent_tick, INVESTIGATE)) self->deadline = agent_tick->now + SECOND / 5;
    if (self->step == 0) {
        Status status =
            agent_tick->now < self->deadline ? RUNNING : step(agent_tick, 0, WALK, noise);
        if (status != SUCCESS) return status;
        self->deadline = agent_tick->now + agent_tick->role->patience;
    }
    return agent_tick->now < self->deadline ? act(agent_tick, SEARCH, agent_tick->role->calm)
                                            : SUCCESS;
}

static inline Status dine(const AgentTick *agent_tick) {
    Villager *self = agent_tick->self;
    const int32_t hunger = read_field(agent_tick, HUNGER);
    if (hunger <= agent_tick->role->calm) return FAILURE;
    enter(agent_tick, DINE);
    if (step(agent_tick, 0, WALK, agent_tick->role->calm) == RUNNING) return RUNNING;
    self->step = 1;
    if (act(agent_tick, EAT, hunger) == RUNNING) return RUNNING;
    self->stress = self->stress < 10 ? 0 : self->stress - 10;
    return SUCCESS;
}

static inline Status pray(const AgentTick *agent_tick) {
    if (agent_tick->self->stress <= 15 ||
        agent_tick->kept_memory->prayers >= agent_tick->role->zeal)
        return FAILURE;
    enter(agent_tick, PRAY);
    if (act(agent_tick, KNEEL, agent_tick->self->stress) == RUNNING) return RUNNING;
    agent_tick->self->stress -= 15;
    agent_tick->kept_memory->prayers++;
    return SUCCESS;
}

static inline Status trade(const AgentTick *agent_tick) {
    const int32_t wealth = read_field(agent_tick, WEALTH), price = agent_tick->role->price;
    if (!is_running(agent_tick, TRADE) &&
        (wealth <= price || agent_tick->now < agent_tick->kept_memory->trade_ready))
        return FAILURE;
    enter(agent_tick, TRADE);
    Status status = step(agent_tick, 0, HAGGLE, price);
    if (status == SUCCESS) status = act(agent_tick, PAY, price - 10);
    else if (status == FAILURE && wealth > price + 10) {
        agent_tick->self->step = 1;
        status = act(agent_tick, PAY, price);
    }
    if (status != RUNNING) agent_tick->kept_memory->trade_ready = agent_tick->now + 3 * SECOND / 2;
    return status;
}

static inline Status gossip(const AgentTick *agent_tick) {
    if (read_field(agent_tick, NOISE) >= agent_tick->role->range ||
        agent_tick->now < agent_tick->kept_memory->gossip_ready)
        return FAILURE;
    if (enter(agent_tick, GOSSIP)) {
        emit(agent_tick, SAY, agent_tick->self->stress);
        agent_tick->self->deadline = agent_tick->now + agent_tick->role->patience;
    }
    if (agent_tick->now < agent_tick->self->deadline) return RUNNING;
    agent_tick->kept_memory->gossip_ready = agent_tick->now + SECOND;
    return SUCCESS;
}

static inline Status doze(const AgentTick *agent_tick) {
    if (enter(agent_tick, DOZE))
        agent_tick->self->deadline = agent_tick->now + agent_tick->role->patience;
    return agent_tick->now < agent_tick->self->deadline
               ? RUNNING
               : act(agent_tick, SLEEP, read_field(agent_tick, FATIGUE));
}

static inline Status mine(const AgentTick *agent_tick) {
    Villager *self = agent_tick->self;
    const int32_t loads = agent_tick->role->zeal;
    enter(agent_tick, MINE);
    const bool unpacked = self->unpacked_for && self->unpacked_for == agent_tick->now;
    if (!unpacked && act(agent_tick, UNPACK, loads) == RUNNING) return RUNNING;
    self->unpacked_for = agent_tick->now + 1;
    if (step(agent_tick, 0, DIG, read_field(agent_tick, WEALTH)) == RUNNING ||
        act(agent_tick, CARRY, loads) == RUNNING)
        return RUNNING;
    self->step = 0;
    return ++self->rounds == loads ? SUCCESS : RUNNING;
}

/* `step` follows the hands, and `rounds` is 1 once the legs have ended. */
static inline Status craft(const AgentTick *agent_tick) {
    Villager *self = agent_tick->self;
    const int32_t skill = agent_tick->role->zeal;
    enter(agent_tick, CRAFT);
    if (step(agent_tick, 0, SAW, skill) == SUCCESS)
        step(agent_tick, 1, NAIL, read_field(agent_tick, WEALTH));
    if (self->rounds == 0) self->rounds = act(agent_tick, PACE, skill) == SUCCESS;
    return self->step == 2 && self->rounds ? SUCCESS : RUNNING;
}

static inline Status patrol(const AgentTick *agent_tick) {
    enter(agent_tick, PATROL);
    if (step(agent_tick, 0, MARCH, 0) == SUCCESS && step(agent_tick, 1, MARCH, 1) == SUCCESS)
        return SUCCESS;
    if (!agent_tick->self->busy[HANDS]) {
        const uint32_t now = agent_tick->now, beat = agent_tick->role->beat;
        const uint32_t due =
            agent_tick->kept_memory->whistle_due ? agent_tick->kept_memory->whistle_due : now;
        if (now < due) return RUNNING;
        agent_tick->kept_memory->whistle_due = now + beat - (now - due) % beat;
    }
    act(agent_tick, WHISTLE, read_field(agent_tick, NOISE));
    return RUNNING;
}

/* The `utility` node. Patrolling always scores above 0, and no option fails. */
static inline Status work(const AgentTick *agent_tick) {
    const int32_t wealth = read_field(agent_tick, WEALTH);
    const double scores[] = {read_field(agent_tick, FATIGUE) - 29.75, 70.5 - wealth,
                             wealth - agent_tick->role->nerve + 0.75,
                             agent_tick->role->range + 25.0};
    int best = 0, current = agent_tick->self->running - DOZE;
    for (int i = 1; i < BEHAVIOURS - DOZE; i++) best = scores[i] > scores[best] ? i : best;
    if (current >= 0 && scores[current] > 0 && scores[best] <= scores[current] + 10) best = current;
    switch (DOZE + best) {
    case DOZE: return doze(agent_tick);
    case MINE: return mine(agent_tick);
    case CRAFT: return craft(agent_tick);
    default: return patrol(agent_tick);
    }
}

/* ---- The tree ---- */

/* True if the selector stops at `behaviour`, which gave `status`. */
static inline bool selector_stops_at(const AgentTick *agent_tick, Behaviour behaviour,
                                     Status status) {
    if (status != RUNNING && is_running(agent_tick, behaviour)) switch_to(agent_tick, NOTHING);
    return status != FAILURE;
}

static inline void life(const AgentTick *agent_tick) {
    if (selector_stops_at(agent_tick, ESCAPE, escape(agent_tick)) ||
        selector_stops_at(agent_tick, HEAL, heal(agent_tick)) ||
        selector_stops_at(agent_tick, REARM, rearm(agent_tick)) ||
        selector_stops_at(agent_tick, FIGHT, fight(agent_tick)) ||
        selector_stops_at(agent_tick, INVESTIGATE, investigate(agent_tick)) ||
        selector_stops_at(agent_tick, DINE, dine(agent_tick)) ||
        selector_stops_at(agent_tick, PRAY, pray(agent_tick)) ||
        selector_stops_at(agent_tick, TRADE, trade(agent_tick)) ||
        selector_stops_at(agent_tick, GOSSIP, gossip(agent_tick)))
        return;
    if (work(agent_tick) != RUNNING) switch_to(agent_tick, NOTHING);
}

/* The memory is all the villagers, then their kept memory by role. */
static void decide(Floor *floor) {
    const uint32_t agents = floor->game->agents, now = floor->game->tick;
    Villager *villagers = floor->memory;
    KeptMemory *kept_memory = (KeptMemory *)(villagers + agents);
    floor->cancel_count = floor->start_count = 0;
    for (uint32_t i = 0; i < agents; i++) {
        const int32_t role = floor->field[ROLE][i];
        const AgentTick agent_tick = {
            floor, i, now, &villagers[i], &roles[role], &kept_memory[i * ROLES + role]};
        if (villagers[i].role != role) {
            switch_to(&agent_tick, NOTHING);
            villagers[i].role = (uint8_t)role;
            villagers[i].unpacked_for = 0;
        }
        life(&agent_tick);
    }
}

const Script large_tree_script = {
    .name = "villager",
    .brain = large_tree_brain,
    .fields = fields,
    .field_count = FIELDS,
    .actions = actions,
    .action_count = ACTIONS,
    .channel_count = LIMBS,
    .parameter_count = 1,
    .decide = decide,
    .memory_size = sizeof(Villager) + ROLES * sizeof(KeptMemory),
};
