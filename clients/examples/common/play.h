/* The game loop that the example games share. */
#ifndef THICKET_EXAMPLES_PLAY_H
#define THICKET_EXAMPLES_PLAY_H

#include <stdio.h>

#include <thicket/client.h>

#include "game.h"

/* Ends with NULL. The first is the default. */
extern const Game *const example_games[];

typedef struct {
    uint64_t ticks; /* 0 plays on until stopped */
    uint64_t seed;
    bool draw;  /* on the terminal; otherwise as text */
    bool paced; /* in real time; otherwise at full speed */
    bool trace; /* print each command */
    bool (*should_stop)(void);
} PlayOptions;

/* Loads the game's brain, creates a world, both named after the game, and plays. */
thk_status play_game(const Game *game, thk_client *client, const PlayOptions *options,
                     thk_error *error);

#endif
