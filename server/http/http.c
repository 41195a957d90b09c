#include "http/http.h"

#include <errno.h>
#include <replay/bytes.h>
#include <thicket/wire/file.h>
#include <unistd.h>

#include "base/log.h"
#include "debugger/debugger.h"
#include "http/page.h"
#include "http/pending_connections.h"
#include "http/request_check.h"
#include "monitoring/metrics.h"

enum { IDLE_SECONDS = 30 };

#define PLAIN_TEXT "text/plain; charset=utf-8"

struct Http {
    Service *service;
    const Access *access;
    LoopCalls loop_calls;
    HttpPendingConnections pending;
    Debugger *debugger;
    struct MHD_Daemon *server;
    uv_work_t stopping;
    void (*on_closed)(uv_loop_t *loop);
};

typedef struct MHD_Connection Exchange;

/* ---- Answers ---- */

static const char *const standing_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {"Allow", "GET, HEAD"},
};

static enum MHD_Result answer(Exchange *exchange, unsigned status, const char *type,
                              thk_value body) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.count, (void *)body.as.text, MHD_RESPMEM_MUST_COPY);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < THK_LENGTH(standing_headers); i++)
        MHD_add_response_header(response, standing_headers[i][0], standing_headers[i][1]);
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate",
                                "Basic realm=\"Thicket\", charset=\"UTF-8\"");
    enum MHD_Result result = MHD_queue_response(exchange, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer_text(Exchange *exchange, unsigned status, const char *text) {
    return answer(exchange, status, PLAIN_TEXT, thk_string(text));
}

/* ---- Routes ---- */

typedef struct {
    Service *service;
    thk_buffer metrics;
    bool is_storage_failing;
} Reading;

static void read_health(LoopCall *call) {
    Reading *reading = call->context;
    reading->is_storage_failing = service_is_storage_failing(reading->service);
    loop_call_finish(call);
}

/* The check runs on the loop, so a daemon whose loop is stuck gives no answer. */
static enum MHD_Result answer_health(Http *http, Exchange *exchange) {
    Reading reading = {.service = http->service};
    loop_call_run(&http->loop_calls, read_health, &reading);
    if (reading.is_storage_failing)
        return answer_text(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "storage is failing\n");
    uint64_t seconds = scheduler_longest_run_ns(http->service->scheduler) / 1000000000;
    if (seconds >= http->service->config.limits.tick_seconds)
        return answer_text(exchange, MHD_HTTP_SERVICE_UNAVAILABLE,
                           "a request has been running for longer than tick_seconds\n");
    return answer_text(exchange, MHD_HTTP_OK, "ok\n");
}

static void read_metrics(LoopCall *call) {
    Reading *reading = call->context;
    metrics_append(reading->service, &reading->metrics);
    loop_call_finish(call);
}

static enum MHD_Result answer_metrics(Http *http, Exchange *exchange) {
    Reading reading = {.service = http->service};
    loop_call_run(&http->loop_calls, read_metrics, &reading);
    enum MHD_Result result =
        answer(exchange, MHD_HTTP_OK, METRICS_CONTENT_TYPE, bytes_of(reading.metrics));
    thk_buffer_free(&reading.metrics);
    return result;
}

static thk_value find_argument(void *exchange, const char *name) {
    const char *text = NULL;
    size_t size = 0;
    MHD_lookup_connection_value_n(exchange, MHD_GET_ARGUMENT_KIND, name, strlen(name), &text,
                                  &size);
    return text ? thk_text(text, size) : thk_nil();
}

static enum MHD_Result answer_question(Http *http, Exchange *exchange, const char *topic) {
    thk_buffer json = {0};
    thk_error error;
    thk_status status =
        debugger_answer(http->debugger, topic, (Arguments){find_argument, exchange}, &json, &error);
    unsigned failure = status == THK_NOT_FOUND     ? MHD_HTTP_NOT_FOUND
                       : status == THK_BAD_REQUEST ? MHD_HTTP_BAD_REQUEST
                                                   : MHD_HTTP_SERVICE_UNAVAILABLE;
    enum MHD_Result result = status == THK_OK
                                 ? answer(exchange, MHD_HTTP_OK, "application/json", bytes_of(json))
                                 : answer_text(exchange, failure, error.message);
    thk_buffer_free(&json);
    return result;
}

static enum MHD_Result route(Http *http, Exchange *exchange, const char *path) {
    static const char api[] = "/api/";
    if (strcmp(path, "/healthz") == 0) return answer_health(http, exchange);
    if (strcmp(path, "/metrics") == 0) return answer_metrics(http, exchange);
    if (strncmp(path, api, sizeof api - 1) == 0)
        return answer_question(http, exchange, path + sizeof api - 1);
    if (strcmp(path, "/") == 0) path = "/index.html";
    for (const PageFile *file = page_files; file->path; file++) {
        if (strcmp(path, file->path) == 0)
            return answer(exchange, MHD_HTTP_OK, file->type, thk_string(file->text));
    }
    return answer_text(exchange, MHD_HTTP_NOT_FOUND, "there is no such page\n");
}

/* Called with the head, with each piece of a body, and at the end. An answer before the end closes
 * the connection. */
static enum MHD_Result on_request(void *context, Exchange *exchange, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, // NOLINT(readability-non-const-parameter)
                                  void **has_passed) {
    (void)version, (void)body;
    Http *http = context;
    if (*has_passed) return *body_size ? MHD_NO : route(http, exchange, path);
    Refusal refusal = http_check_request(&http->service->config, http->access, exchange, method);
    if (refusal.status) {
        log_debug("refused a request (HTTP): %.*s", (int)strcspn(refusal.reason, "\n"),
                  refusal.reason);
        return answer_text(exchange, refusal.status, refusal.reason);
    }
    http_pending_admit(&http->pending, exchange);
    *has_passed = http;
    return MHD_YES;
}

/* ---- Starting ---- */

/* Returns -1, with errno, if it cannot. Fills in the port that was picked. */
static int open_listener(thk_address *address) {
    int listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0) return -1;
    socklen_t size = thk_address_size(address);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, &address->any, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, &address->any, &size) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

static int choose_listener(const Config *config, thk_address *address) {
    *address = config->http;
    int listener = open_listener(address);
    /* The port is only the default, so a second daemon takes a free port and still starts. */
    if (listener < 0 && errno == EADDRINUSE && !config->http_is_given) {
        log_warning("%s is taken, so HTTP is on another port", thk_address_show(address).text);
        address->v4.sin_port = 0;
        listener = open_listener(address);
    }
    if (listener < 0) {
        const char *cause = strerror(errno);
        log_error("cannot serve HTTP on %s: %s", thk_address_show(address).text, cause);
    }
    return listener;
}

static bool read_pem(const char *path, thk_buffer *pem) {
    enum { MOST_MEBIBYTES = 16 };
    thk_error error;
    if (!path || thk_file_read(path, MOST_MEBIBYTES, pem, &error) == THK_OK) return true;
    log_error("cannot read %s: %s", path, error.message);
    return false;
}

static void start_server(Http *http, const char *chain, const char *key) {
    const Config *config = &http->service->config;
    thk_address address;
    int listener = choose_listener(config, &address);
    if (listener < 0) return;
    /* Clients without the token must not use up the connections of clients that have it. 0 is no
     * limit. */
    const Limits *limits = &config->limits;
    intptr_t per_host =
        http->access->needs_token ? ((intptr_t)limits->http_connections + 1) / 2 : 0;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, limits->http_connections, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, per_host, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {chain ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)chain},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL}};
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (chain ? MHD_USE_TLS : 0);
    MHD_NotifyConnectionCallback notify =
        access_needs_handshake(http->access) ? http_pending_notify : NULL;
    http->server =
        MHD_start_daemon(flags, 0, NULL, NULL, on_request, http, MHD_OPTION_NOTIFY_CONNECTION,
                         notify, &http->pending, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    thk_address_text shown = thk_address_show(&address);
    if (http->server) log_info("the debugger is at http%s://%s/", chain ? "s" : "", shown.text);
    else
        log_error("cannot serve HTTP on %s%s", shown.text,
                  chain ? " with this certificate and key" : "");
}

Http *http_create(Service *service, const Access *access, uv_loop_t *loop) {
    Http *http = thk_wire_allocate(sizeof *http);
    *http = (Http){.service = service, .access = access, .stopping.data = http};
    loop_calls_open(&http->loop_calls, loop);
    http_pending_open(&http->pending);
    return http;
}

bool http_listen(Http *http) {
    const Config *config = &http->service->config;
    if (config->http_is_off) return true;
    http->debugger = debugger_open(http->service, &http->loop_calls);
    thk_buffer chain = {0}, key = {0};
    if (http->debugger && read_pem(config->tls_cert, &chain) && read_pem(config->tls_key, &key))
        start_server(http, chain.data, key.data);
    if (key.data) explicit_bzero(key.data, key.size);
    thk_buffer_free(&chain);
    thk_buffer_free(&key);
    return http->server != NULL;
}

/* ---- Stopping ---- */

void http_expire(Http *http) { http_pending_expire(&http->pending, &http->service->config.limits); }

/* This runs off the loop, because the last requests may still need the loop. */
static void stop_server(uv_work_t *stopping) {
    Http *http = stopping->data;
    debugger_interrupt(http->debugger);
    if (http->server) MHD_stop_daemon(http->server);
    debugger_close(http->debugger);
}

static void after_stopping(uv_work_t *stopping, int status) {
    (void)status;
    Http *http = stopping->data;
    loop_calls_close(&http->loop_calls);
    http->on_closed(http->loop_calls.wakeup.loop);
}

void http_close(Http *http, void (*on_closed)(uv_loop_t *loop)) {
    http->on_closed = on_closed;
    if (!http->debugger) after_stopping(&http->stopping, 0);
    else uv_queue_work(http->loop_calls.wakeup.loop, &http->stopping, stop_server, after_stopping);
}

void http_destroy(Http *http) {
    http_pending_close(&http->pending);
    free(http);
}
