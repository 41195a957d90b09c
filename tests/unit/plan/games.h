/* Seeded games in which agents plan. A game's input for a tick depends only on the seed and on the
 * world's earlier replies, so two engines that give the same replies play the same game. */
#ifndef THICKET_TEST_GAMES_H
#define THICKET_TEST_GAMES_H

#include "fixture.h"

typedef struct {
    const char *name, *source;
    int agents, ticks;
    int largest_size; /* of the field `size`, which makes searches long */
} GameRules;

enum { GAME_COUNT = 6 };
extern const GameRules game_rules[GAME_COUNT];

typedef struct {
    const GameRules *rules;
    Fixture fixture;
    uint64_t random;
    int tick;
    Text succeeded, failed; /* the tickets to answer in the next tick */
    size_t starts;          /* of actions, so far */
} Game;

Game game_open(const GameRules *rules, uint64_t seed);
void game_close(Game *game);
void game_tick(Game *game);
/* Ticks without any input. */
void game_idle(Game *game);
/* A hash of the last reply, and of what inspecting the first agents shows. */
uint64_t game_hash(Game *game);

#endif
