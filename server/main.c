/* thicketd: listens, runs until a signal, and frees everything. */
#include <malloc.h>
#include <signal.h>
#include <stdio.h>

#include "base/log.h"
#include "http/http.h"
#include "methods/methods.h"
#include "rpc/connections.h"

enum { EXPIRY_PERIOD_MS = 500 };

static const int ending_signals[] = {SIGTERM, SIGINT};

typedef struct {
    Connections connections; /* must be first: callbacks cast it to this struct */
    Service service;
    Http *http;
    uv_loop_t loop;
    Listener listener;
    uv_timer_t expiry;
    uv_signal_t signals[THK_LENGTH(ending_signals)];
} Daemon;

/* ---- Stopping ---- */

static void on_http_closed(uv_loop_t *loop) { service_stop(&((Daemon *)loop->data)->service); }

static void on_last_connection_gone(Connections *connections) {
    Daemon *daemon = (Daemon *)connections;
    uv_close((uv_handle_t *)&daemon->expiry, NULL);
    http_close(daemon->http, on_http_closed);
}

static void stop(Daemon *daemon) {
    listener_close(&daemon->listener);
    /* From here on, a second signal ends the process at once. */
    for (size_t i = 0; i < THK_LENGTH(daemon->signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    daemon->connections.on_empty = on_last_connection_gone;
    if (daemon->connections.all) connections_drain(&daemon->connections);
    else on_last_connection_gone(&daemon->connections);
}

static void on_signal(uv_signal_t *handle, int number) {
    log_info("stopping on %s", number == SIGTERM ? "SIGTERM" : "SIGINT");
    stop(handle->loop->data);
}

/* ---- Starting ---- */

static void on_connection(uv_stream_t *listener, int status) {
    Daemon *daemon = listener->loop->data;
    if (status == 0) connections_accept(&daemon->connections, &daemon->listener);
    else log_error("cannot accept a connection: %s", uv_strerror(status));
}

static void on_expiry(uv_timer_t *timer) {
    Daemon *daemon = timer->loop->data;
    connections_expire(&daemon->connections);
    http_expire(daemon->http);
}

static bool start_listening(Daemon *daemon) {
    const Config *config = &daemon->service.config;
    if (!listener_start(&daemon->listener, config, on_connection) || !http_listen(daemon->http))
        return false;
    log_info("thicketd " THICKET_VERSION " started; threads: %u; worlds are kept in %s",
             config->threads, config->data_dir ? config->data_dir : "memory only");
    printf("listening on %s\n", thk_address_show(&daemon->listener.address).text);
    fflush(stdout);
    return true;
}

static void open_handles(Daemon *daemon, const Config *config) {
    listener_init(&daemon->listener, &daemon->loop, config);
    uv_timer_init(&daemon->loop, &daemon->expiry);
    uv_timer_start(&daemon->expiry, on_expiry, EXPIRY_PERIOD_MS, EXPIRY_PERIOD_MS);
    for (size_t i = 0; i < THK_LENGTH(ending_signals); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        uv_signal_start(&daemon->signals[i], on_signal, ending_signals[i]);
    }
}

static bool serve(Daemon *daemon, Config config) {
    for (size_t id = 0; id < THK_METHOD_COUNT; id++) {
        if (method_handlers[id]) continue;
        log_error("the method %s has no handler in server/methods/methods.c", thk_methods[id].name);
        return false;
    }
    PluginProblem problem;
    PluginSet *plugins = plugin_set_load(config.plugin_paths, config.plugin_count, &problem);
    if (!plugins) {
        log_error("%s", problem.message);
        return false;
    }
    Service *service = &daemon->service;
    bool is_open = service_open(service, &config, plugins, &daemon->loop);
    daemon->connections.service = service;
    daemon->connections.methods = method_handlers;
    daemon->loop.data = daemon;
    open_handles(daemon, &config);
    daemon->http = http_create(service, &daemon->connections.access, &daemon->loop);

    bool listening = is_open && start_listening(daemon);
    if (!listening) stop(daemon);
    scheduler_run(service->scheduler);

    http_destroy(daemon->http);
    service_close(service, listening);
    plugin_set_destroy(plugins);
    return listening;
}

static void configure_malloc(const Config *config) {
    /* Each further arena would reserve 64 MiB of address space, for a thread that seldom runs. */
    mallopt(M_ARENA_MAX, (int)config->threads + 2);
    /* Each image frees a world's records, and the next ticks allocate as much again. These are the
     * largest thresholds that glibc chooses by itself. With them it keeps that memory, so those
     * ticks have no page faults. */
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 64 * MIB);
}

int main(int argc, char **argv) {
    Config config = config_parse(argc, argv);
    log_configure(config.log_level, config.logs_json);
    configure_malloc(&config);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then a failed write like any other */

    Daemon *daemon = thk_wire_allocate(sizeof *daemon);
    if (!connections_open(&daemon->connections, &config)) {
        free(daemon);
        return EXIT_FAILURE;
    }
    int status = uv_loop_init(&daemon->loop);
    bool served = status == 0 && serve(daemon, config);
    if (status == 0) uv_loop_close(&daemon->loop);
    else log_error("cannot start the event loop: %s", uv_strerror(status));
    connections_close(&daemon->connections);
    free(daemon);
    return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
