/* The floor is the baseline: it plays a script with the tree written as a plain loop in C. It
 * defines the right commands, and speed targets are multiples of its time. */
#ifndef THICKET_LOAD_FLOOR_H
#define THICKET_LOAD_FLOOR_H

#include "load/scripted_game.h"

/* A slot is agent * channel_count + channel. It holds one action at a time, so it is the ticket
 * too. */
struct Floor {
    ScriptedGame *game;
    int64_t deciding_ns; /* so far, without the game's work */

    int32_t *field[MAX_SCRIPT_FIELDS]; /* by agent */
    void *memory;                      /* by agent; zeroed at first */
    bool *finished, *failed;           /* by slot: set by a result, and cleared by `decide` */

    /* This tick's commands, which `decide` lists. There is room for two starts per slot. */
    uint64_t *cancelled_agent, *cancelled_slot, *started_agent, *started_slot;
    uint32_t *started_action;
    thk_value *arguments;
    size_t cancel_count, start_count;

    thk_action actions[MAX_SCRIPT_ACTIONS];
};

Floor *floor_create(const Script *script, uint32_t agents);
void floor_destroy(Floor *floor);

/* Plays on until `ticks` have been played in all. */
Totals floor_play(Floor *floor, uint32_t ticks);

#endif
