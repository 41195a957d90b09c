/* The game's side of a script, in one world. */
#ifndef THICKET_LOAD_SCRIPTED_GAME_H
#define THICKET_LOAD_SCRIPTED_GAME_H

#include "load/script.h"

/* Sums up the commands that a game was given. Those of several worlds add up. */
typedef struct {
    uint64_t starts, cancels;
    uint32_t checksum;
} Totals;

typedef struct {
    size_t count;
    uint32_t *agent;
    int32_t *value;
} FieldChanges;

typedef struct {
    size_t count;
    uint64_t *items;
} Tickets;

typedef struct {
    const Script *script;
    uint32_t first_id, agents; /* their ids are consecutive */
    uint32_t tick;             /* the one being played, and so the number finished */
    bool snapshots;            /* sends every value on every tick */
    Totals totals;

    /* By agent and channel: the running action's ticket, its last tick (0 for none), and result. */
    uint64_t *ticket;
    uint32_t *due;
    bool *fails;

    /* What changes in this tick. */
    FieldChanges changes[MAX_SCRIPT_FIELDS];
    Tickets succeeded, failed;

    /* What the input points to. */
    thk_value *trees;
    thk_entry entries[2 * MAX_SCRIPT_FIELDS];
    thk_value updates[MAX_SCRIPT_FIELDS];
} ScriptedGame;

ScriptedGame *scripted_game_create(const Script *script, uint32_t first_id, uint32_t agents,
                                   bool snapshots);
void scripted_game_destroy(ScriptedGame *game);

/* Computes the tick's changes, and returns them as an input that is valid until the next call. */
thk_tick_input scripted_game_input(ScriptedGame *game);

/* Carries out the commands, which ends the tick. */
void scripted_game_output(ScriptedGame *game, const thk_tick_output *output);

/* Complains and returns false if they differ. */
bool totals_match(Totals got, Totals expected);

#endif
