/* What an example game provides, and what the loop in play.c provides to it. */
#ifndef THICKET_EXAMPLES_GAME_H
#define THICKET_EXAMPLES_GAME_H

#include "canvas.h"
#include "orders.h"
#include "snapshot.h"

enum {
    TICKS_PER_SECOND = 20,
    NEWS_LINES = 4,
    GAME_ROWS = CANVAS_HEIGHT - NEWS_LINES - 1 /* the top of the canvas, which is the game's */
};

typedef struct {
    uint64_t tick;
    Orders orders;
    Snapshot snapshot; /* to which actions and rules add signals and claims */
    unsigned short random[3];
    bool prints_news;
    char news[NEWS_LINES][CANVAS_WIDTH]; /* oldest first */
} Stage;

/* A number from 0 to `bound` - 1, which depends only on the seed and the draws before it. */
int stage_random(Stage *stage, int bound);

/* Writes the time with which a line of news or of a trace begins. Returns its length. */
int stage_time(const Stage *stage, char *text, size_t size);

/* Tells the viewer what has happened. */
void stage_news(Stage *stage, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The canvas has a title, the map below it, and a roster to the map's right. */
enum { MAP_TOP = 2, ROSTER_LEFT = 61 };

/* One agent's line of the roster: who it is, one figure, and what it is doing. */
void roster_draw(Canvas *canvas, int row, const Stage *stage, Ink ink, char glyph, uint64_t id,
                 Ink figure_ink, int figure);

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

    void (*begin)(void *game, Stage *stage);
    /* The game's own rules, once a tick, after the actions have run. */
    void (*step)(void *game);
    /* May be NULL. */
    void (*claim_changed)(void *game, Claim claim);
    /* Every entity and global. */
    void (*describe)(const void *game, Snapshot *snapshot);
    void (*draw)(const void *game, Canvas *canvas);
} Game;

#endif
