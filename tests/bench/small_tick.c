/* A tick so small that the socket is the limit, beside a socket that does nothing else. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench.h"
#include "runs.h"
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
    client.buffer = allocate(request_bytes + reply_bytes, 1);
    server.buffer = allocate(request_bytes + reply_bytes, 1);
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

bool bench_small_tick(const Settings *settings) {
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return false;
    Match match = script_match(&guard_script, 1, AGENTS, TICKS);
    match.side->floor(&match);
    Samples ticks = {0}, echoes = {0};
    DaemonRun run = {0};
    bool right = true;
    for (uint64_t i = 0; right && i < settings->runs; i++) {
        double echo_ns = 0;
        right = run_daemon(&match, daemon.address, COLUMN_REPLY, &run) &&
                run_echo(run.request_bytes / TICKS, run.reply_bytes / TICKS, &echo_ns);
        samples_add(&ticks, run.ns / TICKS / 1000);
        samples_add(&echoes, echo_ns / TICKS / 1000);
    }
    if (right) {
        double echo = samples_median(&echoes);
        report((Figure){"request", (double)run.request_bytes / TICKS, .unit = "bytes"});
        report((Figure){"reply", (double)run.reply_bytes / TICKS, .unit = "bytes"});
        report((Figure){"echo", echo, .unit = "us"});
        report((Figure){"round trip, column reply", samples_median(&ticks), "us", .floor = echo});
    }
    return own_daemon_stop(&daemon) && right;
}
