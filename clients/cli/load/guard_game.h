/* The scripted game of the guard workload, as docs/performance.md defines it. */
#ifndef THICKET_LOAD_GUARD_GAME_H
#define THICKET_LOAD_GUARD_GAME_H

#include <thicket/data.h>

extern const char guard_brain[];

typedef enum { HP, ENEMY_DIST, AMMO, NOISE, HUNGER, GUARD_FIELDS } GuardField;

typedef enum {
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
    GUARD_ACTIONS
} GuardAction;

typedef struct {
    uint64_t starts, cancels;
    uint32_t checksum;
} GuardTotals;

typedef struct {
    size_t count;
    uint32_t *agent;
    int32_t *value;
} GuardColumn;

typedef struct {
    uint32_t agents; /* their ids count from 0 */
    uint32_t tick;   /* the one being played, and so the number finished */
    bool snapshots;  /* sends every value on every tick */
    GuardTotals totals;

    /* By agent: the running action's ticket, and the tick on which it succeeds (0 for none). */
    uint64_t *ticket;
    uint32_t *due;

    /* This tick's news. */
    GuardColumn columns[GUARD_FIELDS];
    uint64_t *succeeded;
    size_t succeeded_count;

    /* What the input points to. */
    thk_value *trees;
    thk_entry entries[2 * GUARD_FIELDS];
    thk_value updates[GUARD_FIELDS];
} GuardGame;

GuardGame *guard_game_create(uint32_t agents, bool snapshots);
void guard_game_destroy(GuardGame *game);

/* Works out the tick's news, and returns it as an input that is valid until the next call. */
thk_tick_input guard_game_input(GuardGame *game);

/* Carries out the commands, which ends the tick. */
void guard_game_output(GuardGame *game, const thk_tick_output *output);

/* The brain's actions, by GuardAction. */
extern const thk_action guard_actions[GUARD_ACTIONS];

/* Complains and returns false if `game` was given other commands than `expected` sums up. */
bool guard_game_check(const GuardGame *game, GuardTotals expected);

#endif
