/* A seeded game in which little changes in each tick, so that most agents could sleep. It uses
 * every part of a request, and often sends a value again that has not changed. It plays two worlds
 * at once, and requires the same replies and images from both. */
#ifndef THICKET_TEST_QUIET_GAME_H
#define THICKET_TEST_QUIET_GAME_H

#include "fixture.h"

typedef struct {
    uint64_t random;
    unsigned agents, things; /* their ids count from 1, and the things come last */
    unsigned events;         /* the most in one tick */
    Fixture worlds[2];
    uint64_t last_ticket;
    bool has_begun;
} QuietGame;

/* A brain of random_tree.h, with conditions that read every kind of thing. */
Text quiet_game_brain(uint64_t seed);
QuietGame quiet_game_open(uint64_t seed, const char *source, unsigned agents, unsigned things);
void quiet_game_tick(QuietGame *game);
void quiet_game_close(QuietGame *game);

#endif
