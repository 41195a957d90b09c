/* What an example game provides, and what the loop in play.c provides to it. */
#ifndef THICKET_EXAMPLES_GAME_H
#define THICKET_EXAMPLES_GAME_H

#include <thicket/client.h>

#include "canvas.h"
#include "orders.h"
#include "snapshot.h"

enum {
    TICKS_PER_SECOND = 20,
    LOG_LINES = 4,
    GAME_ROWS = CANVAS_HEIGHT - LOG_LINES - 1 /* the top of the canvas, which is the game's */
};

typedef struct {
    uint64_t tick;
    Orders orders;
    Snapshot snapshot; /* to which actions and rules add signals and claims */
    unsigned short random[3];
    bool prints_log;
    char log[LOG_LINES][CANVAS_WIDTH]; /* oldest first */
} GameContext;

/* A number from 0 to `bound` - 1, which depends only on the seed and the draws before it. */
int game_random(GameContext *context, int bound);

/* Writes the time with which a line of the log or of a trace begins. Returns its length. */
int game_time_text(const GameContext *context, char *text, size_t size);

/* Tells the viewer what has happened. */
void game_log(GameContext *context, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The canvas has a title, the map below it, and a list of agents to the map's right. */
enum { MAP_TOP = 2, AGENT_LIST_LEFT = 61 };

/* One agent's line of that list: who it is, one figure, and what it is doing. */
void agent_list_draw(Canvas *canvas, int row, const GameContext *context, Style style, char glyph,
                     uint64_t id, Style figure_style, int figure);

/* An agent's claim that began or ended. */
typedef struct {
    uint64_t agent, entity;
    int amount; /* 0 for the whole entity */
    bool held;
} Claim;

typedef struct {
    const char *name, *summary;
    const char *brain;
    const Action *actions; /* ends with a zeroed entry */
    size_t state_size;     /* of `game` below, which starts zeroed */

    /* Asks the new world for what the game needs to know, before `begin`. May be NULL. */
    thk_status (*prepare)(void *game, thk_client *client, const char *world, thk_error *error);
    void (*begin)(void *game, GameContext *context);
    /* The game's own rules, once a tick, after the actions have run. */
    void (*step)(void *game);
    /* May be NULL. */
    void (*claim_changed)(void *game, Claim claim);
    /* Every entity and global. */
    void (*describe)(const void *game, Snapshot *snapshot);
    void (*draw)(const void *game, Canvas *canvas);
} Game;

#endif
