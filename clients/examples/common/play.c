#include "play.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "screen.h"
#include "trace.h"

typedef struct {
    const Game *game;
    const PlayOptions *options;
    thk_client *client;
    GameContext context;
    uint64_t starts, cancels;
    max_align_t state[]; /* the game's */
} Play;

/* 0 if it is absent. */
static uint64_t number_in(thk_value map, const char *key) {
    uint64_t number = 0;
    thk_to_uint(thk_get(map, key), &number);
    return number;
}

static void pass_on_claims(Play *play, thk_value claims) {
    for (uint32_t i = 0; play->game->claim_changed && i < claims.count; i++) {
        thk_value entry = thk_item(claims, i);
        Claim claim = {number_in(entry, "agent"), number_in(entry, "entity"),
                       (int)number_in(entry, "amount"), thk_get(entry, "held").as.boolean};
        play->game->claim_changed(play->state, claim);
    }
}

/* All that a game exchanges with Thicket in one tick. */
static thk_status play_tick(Play *play, thk_error *error) {
    Orders *orders = &play->context.orders;
    Snapshot *snapshot = &play->context.snapshot;
    char time[32];
    game_time_text(&play->context, time, sizeof time);
    const char *trace = play->options->trace ? time : NULL;

    thk_tick_input input = {.dt = 1.0 / TICKS_PER_SECOND};
    play->game->describe(play->state, snapshot);
    snapshot_fill(snapshot, &input);
    if (trace) trace_request(trace, &input);

    thk_reply reply;
    if (thk_client_tick(play->client, play->game->name, &input, &reply) != THK_OK) {
        *error = reply.error;
        return error->status;
    }
    snapshot_clear(snapshot);
    play->starts += reply.tick.start.count;
    play->cancels += reply.tick.cancel.count;

    if (!orders_accept(orders, &reply.tick, trace, error)) return error->status;
    if (trace) trace_claims(trace, &reply.tick);
    pass_on_claims(play, reply.tick.claims);
    orders_run(orders, play->state, snapshot);
    play->game->step(play->state);
    play->context.tick++;
    return THK_OK;
}

static void show_frame(const Play *play) {
    Canvas canvas = {0};
    play->game->draw(play->state, &canvas);
    for (int i = 0; i < LOG_LINES; i++) {
        Style style = i == LOG_LINES - 1 ? BOLD : PLAIN;
        canvas_write(&canvas, 0, GAME_ROWS + i, style, "%s", play->context.log[i]);
    }
    canvas_write(&canvas, 0, CANVAS_HEIGHT - 1, FAINT,
                 "tick %" PRIu64 ": thicketd has sent %" PRIu64 " starts and %" PRIu64
                 " cancels. Ctrl-C quits.",
                 play->context.tick, play->starts, play->cancels);
    screen_show(&canvas);
}

static void sleep_until_next_frame(struct timespec began) {
    const long second = 1000000000, ns = began.tv_nsec + second / TICKS_PER_SECOND;
    struct timespec next = {began.tv_sec + ns / second, ns % second};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
}

static thk_status play_ticks(Play *play, thk_error *error) {
    const PlayOptions *options = play->options;
    thk_status status;
    do {
        struct timespec began;
        clock_gettime(CLOCK_MONOTONIC, &began);
        status = play_tick(play, error);
        if (options->draw) show_frame(play);
        if (options->paced) sleep_until_next_frame(began);
    } while (status == THK_OK && play->context.tick != options->ticks && !options->should_stop() &&
             !ferror(stdout));
    return status;
}

static void print_ending(const Play *play) {
    if (!play->options->draw) {
        Canvas canvas = {0};
        play->game->draw(play->state, &canvas);
        canvas_print(&canvas);
    }
    printf("played %" PRIu64 " ticks: %" PRIu64 " starts, %" PRIu64 " cancels\n",
           play->context.tick, play->starts, play->cancels);
}

thk_status play_game(const Game *game, thk_client *client, const PlayOptions *options,
                     thk_error *error) {
    thk_reply reply;
    if (thk_client_load_brain(client, game->name, game->brain, &reply) != THK_OK ||
        thk_client_create_world(client, game->name, game->name, options->seed, &reply) != THK_OK) {
        *error = reply.error;
        return error->status;
    }
    Play *play = calloc(1, sizeof *play + game->state_size);
    if (!play) abort();
    if (game->prepare && game->prepare(play->state, client, game->name, error) != THK_OK) {
        free(play);
        return error->status;
    }
    play->game = game;
    play->options = options;
    play->client = client;
    const unsigned short random[] = {0x330e, (unsigned short)options->seed,
                                     (unsigned short)(options->seed >> 16)};
    memcpy(play->context.random, random, sizeof random);
    play->context.prints_log = !options->draw;
    orders_init(&play->context.orders, game->actions);
    game->begin(play->state, &play->context);

    if (options->draw) screen_open();
    thk_status status = play_ticks(play, error);
    if (options->draw) screen_close();
    if (status == THK_OK) print_ending(play);

    orders_free(&play->context.orders);
    free(play);
    return status;
}
