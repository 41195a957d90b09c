#include "zones/tick_cost.h"

#include <stdlib.h>
#include <time.h>

#include "common/clients.h"
#include "common/earlier_build.h"
#include "support/system.h"

#define WORLD "zone"

typedef struct {
    thk_client *client;
    clockid_t daemon_clock;
    const Workload *workload;
    void *game;
} Player;

static double daemon_us(const Player *player) {
    struct timespec time = {0};
    clock_gettime(player->daemon_clock, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static bool play_ticks(const Player *player, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        thk_tick_input input = player->workload->next_input(player->game);
        input.dt = 1.0 / USUAL_TICK_RATE;
        thk_reply reply;
        thk_client_tick(player->client, WORLD, &input, &reply);
        if (!succeeded(&reply, "ticking the world")) return false;
        if (reply.tick.error_count || reply.tick.rejected_count)
            return complain("a tick had agent errors or rejected values");
        player->workload->take_output(player->game, &reply.tick);
    }
    return true;
}

static bool play_timed_ticks(const Player *player, Timing timing, TickCost *cost) {
    double *times = thk_wire_allocate_array(timing.samples, sizeof *times);
    double before = daemon_us(player);
    bool played = true;
    for (uint32_t i = 0; played && i < timing.samples; i++) {
        played = play_ticks(player, timing.ticks_per_sample);
        double after = daemon_us(player);
        times[i] = (after - before) / timing.ticks_per_sample;
        before = after;
    }
    samples_add(&cost->tick_us, quantile(times, timing.samples, 0.5));
    free(times);
    return played;
}

static bool play_game(const Player *player, Timing timing, TickCost *cost) {
    thk_reply reply;
    if (!thk_client_load_brain(player->client, WORLD, player->workload->sources->text, &reply))
        thk_client_create_world(player->client, WORLD, WORLD, 0, &reply);
    if (!succeeded(&reply, "creating the world") || !play_ticks(player, timing.ticks_before) ||
        !play_timed_ticks(player, timing, cost))
        return false;
    thk_client_call(player->client, "world.list", thk_nil(), &reply);
    return succeeded(&reply, "listing the worlds") &&
           ((reply.result.count == 1 &&
             thk_to_uint(thk_get(thk_item(reply.result, 0), "bytes"), &cost->world_bytes)) ||
            complain("the daemon does not list the world's bytes"));
}

static bool play_in(const OwnDaemon *daemon, Timing timing, ZoneCase *zone, TickCost *cost) {
    Workload *workload = zone->workload;
    Player player = {.workload = workload};
    if (clock_getcpuclockid(daemon->pid, &player.daemon_clock) != 0)
        return complain("cannot read the daemon's processor time");
    thk_client_def def = bench_client_def(daemon->address);
    def.attach = false;
    player.client = connect_or_complain(def);
    if (!player.client) return false;
    player.game = workload->open_game(workload, 0);
    bool played = play_game(&player, timing, cost);
    if (played) zone->verdict = workload->verify(workload, player.game, &zone->checksum);
    workload->close_game(player.game);
    thk_client_close(player.client);
    return played && zone->verdict != COMMANDS_WRONG;
}

static bool measure_once(const Settings *settings, bool is_earlier, Timing timing, ZoneCase *zone) {
    OwnDaemon daemon;
    if (!(is_earlier ? earlier_daemon_start(settings, &daemon) : own_daemon_start(&daemon, 0)))
        return false;
    bool right = play_in(&daemon, timing, zone, is_earlier ? &zone->earlier : &zone->current);
    return own_daemon_stop(&daemon) && right;
}

bool measure_tick_costs(const Settings *settings, Timing timing, ZoneCase *cases, size_t count) {
    bool right = true;
    for (uint64_t i = 0; right && i < settings->runs * count; i++) {
        right = measure_once(settings, false, timing, &cases[i % count]) &&
                (!settings->earlier || measure_once(settings, true, timing, &cases[i % count]));
    }
    for (size_t i = 0; i < count; i++) {
        cases[i].workload->destroy(cases[i].workload);
        cases[i].workload = NULL;
    }
    return right;
}
