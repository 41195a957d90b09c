/* For tests of holders: a daemon with storage whose power can be cut, a client that reaches it
 * through a relay, and a small game that checks every reply. Any failure here fails the test. */
#ifndef THICKET_TEST_HOLDER_FIXTURE_H
#define THICKET_TEST_HOLDER_FIXTURE_H

#include <test_support.h>

#include "message_relay.h"

enum { WORKERS = 3, WORLDS = 3, PATIENCE_MS = 120 * 1000 };

/* One world. Its agents work for ever, and each action carries the count of those before it. */
typedef struct {
    const char *world;
    int32_t frames;                           /* sent; every agent's `hp` is set to this */
    int32_t answered;                         /* frames */
    uint64_t ticks;                           /* frames that were not merged into later ones */
    int64_t rounds[WORKERS];                  /* the actions that each agent has been given */
    uint64_t running[WORKERS], running_count; /* tickets that the next frame reports */
    uint64_t results, highest_ticket;
} Game;

typedef struct {
    char root[64];
    int folders, folder_in_use; /* the data folders under `root` are numbered */
    OwnDaemon daemon;
    MessageRelay relay;
    thk_client *client; /* through the relay */
    char last_log_line[512];
    Game games[WORLDS];
} Fixture;

extern const char worker_brain[];

/* cmocka fixtures: `*state` is a Fixture, whose worlds exist and have not ticked. The relay
 * withholds `durable`, so that the client keeps its ticks. */
int fixture_setup(void **state);
int fixture_teardown(void **state);

/* Replaces `client`. `def` comes from fixture_client_def. */
thk_client_def fixture_client_def(Fixture *fixture);
void fixture_reconnect(Fixture *fixture, thk_client_def def);

/* Another client, which goes straight to the daemon. The caller closes it. */
thk_client *fixture_connect_directly(const Fixture *fixture, bool attaches);

/* Copies the data folder. A later power cut loses everything after this moment. */
void fixture_mark_disk(Fixture *fixture);
void fixture_kill_daemon(Fixture *fixture);
/* On the folder that was last in use. */
void fixture_start_daemon(Fixture *fixture);
/* Kills the daemon, and starts it on the last copy. */
void fixture_cut_power(Fixture *fixture);

/* Sends the next frame, with the game as its tag. */
void game_send(Game *game, thk_client *client);
/* Checks a successful reply to game_send: no action or ticket is lost or given twice. */
void game_obey(const thk_reply *reply);
/* Obeys replies until none is pending. */
void games_settle(thk_client *client);
/* Plays that many frames, one at a time. */
void game_play(Game *game, thk_client *client, int frames);
/* Checks that the daemon has had every frame's time and values, and every result, once. */
void game_check_world(const Game *game, thk_client *client);

/* Plays `kept` frames that reach the disk and `lost` that do not, and cuts the power. Returns the
 * game, which is the first. The relay then counts ticks from 0. */
Game *fixture_lose_ticks(Fixture *fixture, int kept, int lost);

thk_reply next_reply(thk_client *client);
/* Sends a frame that is expected to fail, and gives the status of its reply. */
thk_status game_try_frame(Game *game, thk_client *client);

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

#endif
