/* Requests so small that the socket is the limit, beside a socket that does nothing else. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "common/simulation.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { AGENTS = 10, TICKS = 5000 };

/* One end of the echo: blocking reads and writes of fixed sizes. */
typedef struct {
    int socket;
    size_t reads, writes;
    char *buffer;
} Peer;

static bool receive(const Peer *peer) {
    return recv(peer->socket, peer->buffer, peer->reads, MSG_WAITALL) == (ssize_t)peer->reads;
}

static bool transmit(const Peer *peer) {
    return send(peer->socket, peer->buffer, peer->writes, MSG_NOSIGNAL) == (ssize_t)peer->writes;
}

static void *serve(void *peer) {
    while (receive(peer) && transmit(peer)) continue;
    return NULL;
}

static bool connect_peers(Peer *client, Peer *server) {
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&place;
    socklen_t size = sizeof place;
    int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    client->socket = socket(AF_INET, SOCK_STREAM, 0);
    bool connected = bind(listener, address, size) == 0 && listen(listener, 1) == 0 &&
                     getsockname(listener, address, &size) == 0 &&
                     connect(client->socket, address, size) == 0;
    server->socket = connected ? accept(listener, NULL, NULL) : -1;
    connected = connected &&
                setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
                setsockopt(server->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0;
    if (!connected) complain("cannot connect the echo: %s", strerror(errno));
    close(listener);
    return connected;
}

static bool run_echo(size_t request_bytes, size_t reply_bytes, double *ns) {
    Peer client = {.reads = reply_bytes, .writes = request_bytes};
    Peer server = {.reads = request_bytes, .writes = reply_bytes};
    client.buffer = thk_wire_allocate(request_bytes + reply_bytes);
    server.buffer = thk_wire_allocate(request_bytes + reply_bytes);
    pthread_t thread;
    int echoed = 0;
    if (connect_peers(&client, &server) && pthread_create(&thread, NULL, serve, &server) == 0) {
        int64_t began = now_ns();
        while (echoed < TICKS && transmit(&client) && receive(&client)) echoed++;
        *ns = (double)(now_ns() - began);
        shutdown(client.socket, SHUT_RDWR);
        pthread_join(thread, NULL);
    }
    close(client.socket);
    close(server.socket);
    free(client.buffer);
    free(server.buffer);
    return echoed == TICKS || complain("the echo stopped after %d round trips", echoed);
}

/* Makes TICKS requests, one at a time. */
typedef bool (*Requests)(const char *address, DaemonRun *run);

static bool compare_with_echo(const Settings *settings, Requests requests) {
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return false;
    Samples trips = {0}, echoes = {0};
    DaemonRun run = {0};
    bool right = true;
    for (uint64_t i = 0; right && i < settings->runs; i++) {
        double echo_ns = 0;
        right = requests(daemon.address, &run) &&
                run_echo(run.request_bytes / TICKS, run.reply_bytes / TICKS, &echo_ns);
        samples_add(&trips, run.ns / TICKS / 1000);
        samples_add(&echoes, echo_ns / TICKS / 1000);
    }
    if (right) {
        double echo = samples_median(&echoes);
        report((Figure){"request", (double)run.request_bytes / TICKS, .unit = "bytes"});
        report((Figure){"reply", (double)run.reply_bytes / TICKS, .unit = "bytes"});
        report((Figure){"echo", echo, .unit = "us"});
        report((Figure){"round trip", samples_median(&trips), "us", echo, 1.5});
    }
    return own_daemon_stop(&daemon) && right;
}

static bool tick_guards(const char *address, DaemonRun *run) {
    Simulation simulation = script_simulation(&guard_script, 1, AGENTS, TICKS);
    simulation.callbacks->floor(&simulation);
    return run_daemon(&simulation, address, COLUMN_REPLY, run);
}

extern const char camp_brain[];

static bool plan_camp(thk_client *client, uint32_t query, DaemonRun *run) {
    uint32_t wood = query % 5;
    bool has_axe = query % 2;
    thk_entry state[] = {thk_pair("wood", thk_uint(wood)), thk_pair("has_axe", thk_bool(has_axe))};
    thk_entry params[] = {thk_pair("brain", thk_string("camp")),
                          thk_pair("goal", thk_string("warm")), thk_pair("state", MAP_OF(state))};
    thk_reply reply;
    int64_t began = now_ns();
    thk_client_call(client, "plan", MAP_OF(params), &reply);
    run->ns += (double)(now_ns() - began);
    run->request_bytes += reply.request_bytes;
    run->reply_bytes += reply.reply_bytes;
    double cost = 0, cheapest = (has_axe ? 0 : 2) + (wood < 2 ? 8 : 4) + 1;
    thk_to_float(thk_get(reply.result, "cost"), &cost);
    return succeeded(&reply, "planning") &&
           (cost == cheapest || complain("a plan costs %g, not %g", cost, cheapest));
}

static bool plan_camps(const char *address, DaemonRun *run) {
    *run = (DaemonRun){0};
    thk_client *client = connect_or_complain(bench_client_def(address));
    if (!client) return false;
    thk_reply reply;
    thk_client_load_brain(client, "camp", camp_brain, &reply);
    bool right = succeeded(&reply, "loading the brain");
    for (uint32_t i = 0; right && i < TICKS; i++) right = plan_camp(client, i, run);
    thk_client_close(client);
    return right;
}

bool bench_small_tick(const Settings *settings) { return compare_with_echo(settings, tick_guards); }

bool bench_small_plan(const Settings *settings) { return compare_with_echo(settings, plan_camps); }
