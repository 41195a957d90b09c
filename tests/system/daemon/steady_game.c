/* A game that never waits for the daemon, for test_outages.py. It plays until its input ends, and
 * checks that each action is started once, that each result counts once, and that replies keep
 * their order. It takes its address and its access settings as `thicket` does. */
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/buffer.h>

#include "support/connect.h"
#include "support/system.h"

enum { FRAME_MS = 2, REPORT_EVERY = 20 };

static const char world[] = "steady";

typedef struct {
    thk_client *client;
    size_t agents;
    uint64_t *ids;
    int32_t *hp;
    int64_t *rounds;                     /* the actions that each agent has been given */
    thk_buffer finished;                 /* tickets to report */
    char *frames_sent, *frames_answered; /* the tags, which count */
    uint64_t ticks, merged, resent, results;
    int64_t longest_frame_ns;
} Game;

static void check(bool holds, const char *what) {
    if (holds) return;
    complain("%s", what);
    exit(EXIT_FAILURE);
}

static void obey(Game *game, const thk_reply *reply) {
    check(reply->error.status == THK_OK, reply->error.message);
    check(reply->tag == game->frames_answered++, "a reply is out of order");
    game->merged += reply->merged;
    game->resent += reply->resent;
    if (reply->merged) return;
    check(reply->seq == ++game->ticks, "a tick was skipped or run twice");
    const thk_starts *start = &reply->tick.start;
    for (size_t i = 0; i < start->count; i++) {
        check(start->arguments[i].as.integer == game->rounds[start->agent[i]]++,
              "an action was lost or repeated");
        thk_buffer_append(&game->finished, &start->ticket[i], sizeof *start->ticket);
    }
    if (game->ticks % REPORT_EVERY == 0) printf("tick %" PRIu64 "\n", game->ticks);
}

static void send_frame(Game *game) {
    for (size_t i = 0; i < game->agents; i++) game->hp[i]++;
    thk_entry columns[] = {thk_pair("id", thk_packed(THK_U64, game->ids, game->agents)),
                           thk_pair("hp", thk_packed(THK_I32, game->hp, game->agents)),
                           thk_pair("tree", thk_string("worker"))};
    thk_value update = thk_map(columns, THK_LENGTH(columns));
    size_t results = game->finished.size / sizeof(uint64_t);
    thk_tick_input input = {.dt = 0.25,
                            .succeeded = thk_packed(THK_U64, game->finished.data, results),
                            .update = thk_array(&update, 1)};
    thk_error error = {0};
    check(thk_client_send_tick(game->client, world, &input, game->frames_sent++, &error) == THK_OK,
          error.message);
    game->results += results;
    game->finished.size = 0;
}

static void play(Game *game) {
    while (poll(&(struct pollfd){0, POLLIN, 0}, 1, FRAME_MS) == 0) {
        int64_t began = now_ns();
        for (thk_reply reply; thk_client_poll(game->client, &reply);) obey(game, &reply);
        send_frame(game);
        int64_t spent = now_ns() - began;
        if (spent > game->longest_frame_ns) game->longest_frame_ns = spent;
    }
    /* From here on only the descriptor wakes it, through any outage. */
    while (thk_client_pending(game->client) > 0) {
        poll(&(struct pollfd){thk_client_fd(game->client), POLLIN, 0}, 1, -1);
        for (thk_reply reply; thk_client_poll(game->client, &reply);) obey(game, &reply);
    }
}

static void report(const Game *game) {
    printf("{\"frames\": %d, \"ticks\": %" PRIu64 ", \"merged\": %" PRIu64 ", \"resent\": %" PRIu64
           ", \"results\": %" PRIu64 ", \"longest_frame_ms\": %.2f}\n",
           game->hp[0], game->ticks, game->merged, game->resent, game->results,
           (double)game->longest_frame_ns / 1e6);
}

int main(int argc, char **argv) {
    static char tags[1 << 24];
    check(argc == 2, "usage: steady_game AGENTS");
    setlinebuf(stdout);
    const char *address;
    DAEMON_OPTIONS(&address); /* only for what they take from the environment */
    thk_client_def def = client_def_for(address);
    def.reconnect = true;
    thk_error error = {0};
    Game game = {.client = thk_client_open(&def, &error),
                 .agents = strtoul(argv[1], NULL, 10),
                 .frames_sent = tags,
                 .frames_answered = tags};
    check(game.client, error.message);
    game.ids = thk_wire_allocate_array(game.agents, sizeof *game.ids);
    game.hp = thk_wire_allocate_array(game.agents, sizeof *game.hp);
    game.rounds = thk_wire_allocate_array(game.agents, sizeof *game.rounds);
    for (size_t i = 0; i < game.agents; i++) game.ids[i] = i;
    play(&game);
    report(&game);
    thk_client_close(game.client);
    thk_buffer_free(&game.finished);
    free(game.ids);
    free(game.hp);
    free(game.rounds);
    return 0;
}
