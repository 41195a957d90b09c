/* Plays seeded games on the brains of random_tree.h, and checks what must hold in every tick. */
#ifndef THICKET_TEST_RANDOM_GAME_H
#define THICKET_TEST_RANDOM_GAME_H

#include "random_tree.h"

#include "eval/life_cycle.h"

/* A sanitizer makes each game about eight times as slow, so it plays only the first brains. */
enum { ALL_BRAINS = 120 };
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { BRAINS = 36 };
#else
enum { BRAINS = ALL_BRAINS };
#endif

enum { TICKS = 40, THINGS = 24, FIRST_THING = 1000, MOST_AGENTS = 201, MOST_OPEN = 64 };

/* A game whose input to an agent depends only on the seed, the tick and that agent's own commands.
 */
typedef struct {
    Fixture fixture;
    uint64_t seed;
    int tick;
    struct {
        bool exists;
        struct {
            uint64_t ticket, serial;
        } open[MOST_OPEN];
        size_t open_count;
        uint64_t starts;
        int64_t claims;
        Text history;
    } agents[MOST_AGENTS];
    uint64_t last_ticket;
    size_t cancels, amends;
    VECTOR(thk_value) updates, results[2], removals, signals;
    Arena arena;
} Game;

/* A game with no entities yet. It takes `registry`, which may be NULL. */
Game *game_open(uint64_t seed, thk_registry *registry, const char *source);
void game_play_tick(Game *game, const uint64_t *ids, size_t count);
/* Removes every agent's tree, which must close every ticket and claim. */
void game_end(Game *game, const uint64_t *ids, size_t count);
void game_close(Game *game);

/* Writes the ids from 0 on: in order, or shuffled by a seed other than 0. */
void list_ids(uint64_t *ids, size_t count, uint64_t shuffle);
void assert_same_history(const Game *a, const Game *b, uint64_t id);

#endif
