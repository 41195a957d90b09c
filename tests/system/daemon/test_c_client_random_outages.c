/* A holder plays three worlds through random cuts, restarts and power cuts. */
#include <stdlib.h>

#include "holder_fixture.h"

static void play_at_random(Fixture *fixture, unsigned *seed, int steps) {
    for (int step = 0; step < steps; step++) {
        game_send(&fixture->games[rand_r(seed) % WORLDS], fixture->client);
        thk_reply reply;
        for (int replies = rand_r(seed) % 4; replies > 0; replies--) {
            if (thk_client_wait(fixture->client, 20, &reply)) game_obey(&reply);
        }
    }
}

static void no_outage_loses_or_repeats_anything(void **state) {
    Fixture *fixture = *state;
    MessageRelay *relay = &fixture->relay;
    unsigned seed = 1;
    for (int round = 0; round < 12; round++) {
        /* A power cut must not lose what the client has been told is durable. So no notification
         * or attach may come between the copy and the cut. */
        relay->withholds_durable = true;
        relay->longest_connection = 0;
        /* The relay may have been setting up a connection meanwhile, but is done after a reply. */
        game_play(&fixture->games[0], fixture->client, 1);
        relay->cut_in = 0;
        for (int i = 0; i < WORLDS; i++) game_play(&fixture->games[i], fixture->client, 1);
        fixture_mark_disk(fixture);
        play_at_random(fixture, &seed, rand_r(&seed) % 60);
        relay->longest_connection = 60;
        relay->withholds_durable = rand_r(&seed) % 2;
        if (relay->withholds_durable) {
            fixture_cut_power(fixture);
        } else {
            fixture_kill_daemon(fixture);
            fixture_start_daemon(fixture);
        }
        play_at_random(fixture, &seed, 40);
        games_settle(fixture->client);
    }
    relay->longest_connection = 0;
    assert_true(relay->cuts >= 10);
    for (int i = 0; i < WORLDS; i++) game_check_world(&fixture->games[i], fixture->client);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(no_outage_loses_or_repeats_anything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
