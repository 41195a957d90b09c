#include "connection.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <thicket/wire/methods.h>
#include <thicket/wire/token.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_MS = 1000 * 1000, NS_PER_SECOND = 1000 * NS_PER_MS };
enum { MIN_BACKOFF_MS = 20, MAX_BACKOFF_MS = 1000, ATTEMPT_MS = 10 * 1000 };
enum { HELLO_ID = 0 };

/* ---- Time and readiness ---- */

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

int64_t thk_connection_deadline(int timeout_ms) {
    return timeout_ms < 0 ? INT64_MAX : now() + (int64_t)timeout_ms * NS_PER_MS;
}

/* Setting the timer also clears its last expiry. A negative timeout turns it off. */
static void set_state(thk_connection *connection, thk_connection_state state, int timeout_ms) {
    connection->state = state;
    connection->deadline = thk_connection_deadline(timeout_ms);
    int64_t at = timeout_ms < 0 ? 0 : connection->deadline;
    struct itimerspec when = {.it_value = {at / NS_PER_SECOND, at % NS_PER_SECOND}};
    timerfd_settime(connection->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

void thk_connection_set_alarm(thk_connection *connection, int delay_ms) {
    if (connection->state == THK_CONNECTION_UP &&
        thk_connection_deadline(delay_ms) < connection->deadline)
        set_state(connection, THK_CONNECTION_UP, delay_ms);
}

static bool has_no_alarm(const thk_connection *connection) {
    return connection->state == THK_CONNECTION_UP && connection->deadline == INT64_MAX;
}

static void watch(thk_connection *connection, uint32_t events) {
    if (connection->epoll < 0 || events == connection->watched) return;
    int operation = !events ? EPOLL_CTL_DEL : connection->watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    struct epoll_event event = {.events = events};
    if (epoll_ctl(connection->epoll, operation, connection->stream.fd, &event) != 0)
        thk_wire_out_of_memory();
    connection->watched = events;
}

static void watch_socket(thk_connection *connection) {
    if (connection->stream.fd >= 0)
        watch(connection, EPOLLIN | (thk_stream_wants_write(&connection->stream) ? EPOLLOUT : 0));
}

int thk_connection_fd(thk_connection *connection) {
    if (connection->epoll >= 0) return connection->epoll;
    connection->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (connection->epoll < 0) return -1;
    struct epoll_event expiry = {.events = EPOLLIN};
    if (epoll_ctl(connection->epoll, EPOLL_CTL_ADD, connection->timer, &expiry) != 0)
        thk_wire_out_of_memory();
    watch_socket(connection);
    return connection->epoll;
}

bool thk_connection_wait(thk_connection *connection, int64_t deadline) {
    short events = POLLIN | (thk_stream_wants_write(&connection->stream) ? POLLOUT : 0);
    struct pollfd watched[] = {{connection->stream.fd, events, 0}, {connection->timer, POLLIN, 0}};
    for (;;) {
        int timeout_ms = -1;
        if (deadline != INT64_MAX) {
            int64_t left = deadline - now();
            timeout_ms = left > 0 ? (int)((left + NS_PER_MS - 1) / NS_PER_MS) : 0;
        }
        int ready = poll(watched, has_no_alarm(connection) ? 1 : 2, timeout_ms);
        if (ready >= 0 || errno != EINTR) return ready > 0;
    }
}

/* ---- Going down ---- */

static void disconnect(thk_connection *connection, thk_status status, const char *reason) {
    thk_wire_fail(&connection->failure, status, "%s %s: %s",
                  connection->state == THK_CONNECTION_UP ? "lost the connection to"
                                                         : "cannot connect to",
                  connection->address, reason);
    watch(connection, 0);
    thk_stream_disconnect(&connection->stream);
    if (connection->resolver) thk_resolver_abandon(connection->resolver);
    connection->resolver = NULL;
}

void thk_connection_end(thk_connection *connection, thk_status status, const char *reason) {
    if (connection->state == THK_CONNECTION_ENDED) return;
    disconnect(connection, status, reason);
    set_state(connection, THK_CONNECTION_ENDED, 0);
}

/* The delay is random, so that a restarted daemon does not get all its clients at once. */
static void back_off(thk_connection *connection) {
    int half = connection->backoff_ms / 2;
    set_state(connection, THK_CONNECTION_BACKING_OFF, half + (int)(now() / 1000 % half));
    connection->backoff_ms =
        connection->backoff_ms * 2 < MAX_BACKOFF_MS ? connection->backoff_ms * 2 : MAX_BACKOFF_MS;
}

static void go_down(thk_connection *connection, thk_error why, bool is_permanent) {
    bool has_alternative = connection->state == THK_CONNECTION_CONNECTING &&
                           connection->next_address < connection->resolution.count;
    if (is_permanent || !(has_alternative || connection->reconnects)) {
        thk_connection_end(connection, why.status, why.message);
        return;
    }
    disconnect(connection, why.status, why.message);
    if (has_alternative) {
        set_state(connection, THK_CONNECTION_BACKING_OFF, 0);
        return;
    }
    connection->next_address = connection->resolution.count = 0;
    back_off(connection);
}

/* ---- Coming up ---- */

static void connect_to_next_address(thk_connection *connection) {
    set_state(connection, THK_CONNECTION_CONNECTING, ATTEMPT_MS);
    thk_stream *stream = &connection->stream;
    thk_stream_connect(stream, &connection->resolution.addresses[connection->next_address++],
                       connection->resolution.tls, connection->endpoint.host);
    thk_stream_flush(stream);
}

/* The name is looked up again after all its addresses have failed, because the daemon may restart
 * at another address. */
static void start_attempt(thk_connection *connection) {
    thk_resolution *resolution = &connection->resolution;
    bool lacks_tls = connection->uses_tls && !resolution->tls;
    if (resolution->count == 0 && !lacks_tls)
        resolution->count = thk_endpoint_address(&connection->endpoint, &resolution->addresses[0]);
    if (resolution->count > 0) {
        connect_to_next_address(connection);
        return;
    }
    set_state(connection, THK_CONNECTION_RESOLVING, -1);
    connection->resolver = thk_resolver_start(&connection->endpoint, lacks_tls, connection->ca_file,
                                              connection->timer);
}

static void finish_resolving(thk_connection *connection) {
    thk_tls_context *loaded = connection->resolution.tls;
    if (!thk_resolver_finish(connection->resolver, &connection->resolution)) return;
    connection->resolver = NULL;
    if (loaded) connection->resolution.tls = loaded;
    thk_error error = connection->resolution.error;
    if (error.status == THK_OK) connect_to_next_address(connection);
    else go_down(connection, error, error.status != THK_CONNECTION);
}

static thk_connection_event come_up(thk_connection *connection) {
    set_state(connection, THK_CONNECTION_UP, -1);
    connection->failure.status = THK_OK;
    return THK_CONNECTION_CAME_UP;
}

static thk_connection_event send_hello(thk_connection *connection) {
    if (connection->hello.size == 0) return come_up(connection);
    connection->state = THK_CONNECTION_AUTHENTICATING;
    thk_buffer_append(&connection->stream.output, connection->hello.data, connection->hello.size);
    thk_stream_flush(&connection->stream);
    return THK_CONNECTION_IDLE;
}

/* ---- Messages ---- */

static thk_connection_event take_refusal(thk_connection *connection, thk_value failure) {
    thk_error why;
    thk_read_error(failure, &why);
    bool is_permanent = why.status == THK_UNAUTHORIZED;
    if (!is_permanent) why.status = THK_CONNECTION;
    go_down(connection, why, is_permanent);
    return THK_CONNECTION_WENT_DOWN;
}

static thk_connection_event take_message(thk_connection *connection, thk_frame frame,
                                         thk_daemon_message *message) {
    if (!thk_read_daemon_message(thk_unpack(frame, &connection->arena), message)) {
        thk_connection_end(connection, THK_CONNECTION, "it does not speak msgpack-RPC");
        return THK_CONNECTION_WENT_DOWN;
    }
    if (message->kind == THK_MESSAGE_IGNORED) return THK_CONNECTION_IDLE;
    if (message->kind == THK_MESSAGE_CLOSING) return take_refusal(connection, message->failure);
    if (message->kind == THK_MESSAGE_DURABLE) return THK_CONNECTION_DURABLE;
    if (connection->state != THK_CONNECTION_UP)
        return message->failure.kind == THK_NIL ? come_up(connection)
                                                : take_refusal(connection, message->failure);
    connection->backoff_ms = MIN_BACKOFF_MS;
    return THK_CONNECTION_REPLY;
}

static thk_connection_event exchange_messages(thk_connection *connection, bool may_read,
                                              thk_frame *frame, thk_daemon_message *message) {
    thk_stream *stream = &connection->stream;
    if (may_read) thk_stream_flush(stream);
    if (connection->state == THK_CONNECTION_CONNECTING && thk_stream_is_ready(stream) &&
        send_hello(connection))
        return THK_CONNECTION_CAME_UP;
    while (thk_stream_receive(stream, may_read, frame)) {
        thk_connection_event event = take_message(connection, *frame, message);
        if (event != THK_CONNECTION_IDLE) return event;
    }
    if (stream->failure.status != THK_OK) {
        go_down(connection, stream->failure, stream->is_permanent);
        return THK_CONNECTION_WENT_DOWN;
    }
    if (connection->state == THK_CONNECTION_UP) return THK_CONNECTION_IDLE;
    /* Reading is what completes a TLS handshake. */
    if (connection->state == THK_CONNECTION_CONNECTING && thk_stream_is_ready(stream))
        return send_hello(connection);
    if (!may_read || now() < connection->deadline) return THK_CONNECTION_IDLE;
    go_down(connection, (thk_error){THK_TIMEOUT, "no answer within 10 seconds"}, false);
    return THK_CONNECTION_WENT_DOWN;
}

thk_connection_event thk_connection_next(thk_connection *connection, bool may_read,
                                         thk_frame *frame, thk_daemon_message *message) {
    if (connection->state == THK_CONNECTION_BACKING_OFF && now() >= connection->deadline)
        start_attempt(connection);
    if (connection->state == THK_CONNECTION_RESOLVING) {
        finish_resolving(connection);
        if (!connection->resolver && connection->state != THK_CONNECTION_CONNECTING)
            return THK_CONNECTION_WENT_DOWN;
    }
    if (connection->state < THK_CONNECTION_CONNECTING || connection->state > THK_CONNECTION_UP)
        return THK_CONNECTION_IDLE;
    if (connection->state == THK_CONNECTION_UP && !has_no_alarm(connection) &&
        now() >= connection->deadline) {
        set_state(connection, THK_CONNECTION_UP, -1);
        return THK_CONNECTION_ALARM;
    }
    thk_connection_event event = exchange_messages(connection, may_read, frame, message);
    watch_socket(connection);
    return event;
}

void thk_connection_flush(thk_connection *connection) {
    thk_stream_flush(&connection->stream);
    watch_socket(connection);
}

/* ---- Opening and closing ---- */

static thk_status pack_hello(thk_connection *connection, const thk_client_def *def,
                             thk_error *error) {
    if (def->token && def->token_file)
        return thk_wire_fail(error, THK_BAD_REQUEST, "give a token or a token file, not both");
    if (!def->token && !def->token_file) return THK_OK;
    thk_token read;
    if (def->token_file && thk_token_read(def->token_file, &read, error)) return error->status;
    thk_params params = {.token = thk_string(def->token_file ? read.text : def->token)};
    thk_pack_request_head(&connection->hello, HELLO_ID, "hello");
    thk_pack_params(&connection->hello, thk_hello_params, &params);
    explicit_bzero(&read, sizeof read);
    return THK_OK;
}

static bool wants_tls(const thk_client_def *def, const thk_endpoint *endpoint) {
    thk_address address;
    bool is_local = thk_endpoint_address(endpoint, &address) && thk_address_is_local(&address);
    return def->ca_file || !(is_local || def->trusted_network);
}

thk_status thk_connection_open(thk_connection *connection, const thk_client_def *def,
                               thk_error *error) {
    *connection = (thk_connection){
        .reconnects = def->reconnect, .stream.fd = -1, .backoff_ms = MIN_BACKOFF_MS, .epoll = -1};
    if (thk_endpoint_parse(def->address, &connection->endpoint, error) ||
        pack_hello(connection, def, error))
        return error->status;
    connection->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (connection->timer < 0) {
        thk_wire_fail(error, THK_CONNECTION, "cannot connect to %s: %s", def->address,
                      strerror(errno));
        thk_buffer_free(&connection->hello);
        return error->status;
    }
    connection->address = thk_wire_copy_text(def->address);
    connection->ca_file = thk_wire_copy_text(def->ca_file);
    connection->uses_tls = wants_tls(def, &connection->endpoint);
    set_state(connection, THK_CONNECTION_BACKING_OFF, 0);
    return THK_OK;
}

void thk_connection_close(thk_connection *connection) {
    if (connection->resolver) thk_resolver_abandon(connection->resolver);
    thk_stream_free(&connection->stream);
    thk_tls_context_free(connection->resolution.tls);
    close(connection->timer);
    if (connection->epoll >= 0) close(connection->epoll);
    if (connection->hello.data) explicit_bzero(connection->hello.data, connection->hello.size);
    thk_buffer_free(&connection->hello);
    thk_buffer_free(&connection->arena);
    free(connection->address);
    free(connection->ca_file);
}
