#include "link.h"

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
enum { SHORTEST_REST_MS = 20, LONGEST_REST_MS = 1000, ATTEMPT_MS = 10 * 1000 };
enum { GREETING_ID = 0 };

/* ---- Time and readiness ---- */

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

int64_t thk_link_deadline(int timeout_ms) {
    return timeout_ms < 0 ? INT64_MAX : now() + (int64_t)timeout_ms * NS_PER_MS;
}

/* Setting the timer also clears its last expiry. A negative timeout turns it off. */
static void enter(thk_link *link, thk_link_state state, int timeout_ms) {
    link->state = state;
    link->deadline = thk_link_deadline(timeout_ms);
    int64_t at = timeout_ms < 0 ? 0 : link->deadline;
    struct itimerspec when = {.it_value = {at / NS_PER_SECOND, at % NS_PER_SECOND}};
    timerfd_settime(link->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

void thk_link_set_alarm(thk_link *link, int delay_ms) {
    if (link->state == THK_LINK_UP && thk_link_deadline(delay_ms) < link->deadline)
        enter(link, THK_LINK_UP, delay_ms);
}

static bool has_no_alarm(const thk_link *link) {
    return link->state == THK_LINK_UP && link->deadline == INT64_MAX;
}

static void watch(thk_link *link, uint32_t events) {
    if (link->epoll < 0 || events == link->watched) return;
    int operation = !events ? EPOLL_CTL_DEL : link->watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    struct epoll_event event = {.events = events};
    if (epoll_ctl(link->epoll, operation, link->stream.fd, &event) != 0) thk_wire_out_of_memory();
    link->watched = events;
}

static void watch_socket(thk_link *link) {
    if (link->stream.fd >= 0)
        watch(link, EPOLLIN | (thk_stream_wants_write(&link->stream) ? EPOLLOUT : 0));
}

int thk_link_fd(thk_link *link) {
    if (link->epoll >= 0) return link->epoll;
    link->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (link->epoll < 0) return -1;
    struct epoll_event expiry = {.events = EPOLLIN};
    if (epoll_ctl(link->epoll, EPOLL_CTL_ADD, link->timer, &expiry) != 0) thk_wire_out_of_memory();
    watch_socket(link);
    return link->epoll;
}

bool thk_link_wait(thk_link *link, int64_t deadline) {
    short events = POLLIN | (thk_stream_wants_write(&link->stream) ? POLLOUT : 0);
    struct pollfd watched[] = {{link->stream.fd, events, 0}, {link->timer, POLLIN, 0}};
    for (;;) {
        int timeout_ms = -1;
        if (deadline != INT64_MAX) {
            int64_t left = deadline - now();
            timeout_ms = left > 0 ? (int)((left + NS_PER_MS - 1) / NS_PER_MS) : 0;
        }
        int ready = poll(watched, has_no_alarm(link) ? 1 : 2, timeout_ms);
        if (ready >= 0 || errno != EINTR) return ready > 0;
    }
}

/* ---- Going down ---- */

static void disconnect(thk_link *link, thk_status status, const char *reason) {
    thk_wire_fail(&link->trouble, status, "%s %s: %s",
                  link->state == THK_LINK_UP ? "lost the connection to" : "cannot connect to",
                  link->address, reason);
    watch(link, 0);
    thk_stream_disconnect(&link->stream);
    if (link->search) thk_route_search_abandon(link->search);
    link->search = NULL;
}

void thk_link_end(thk_link *link, thk_status status, const char *reason) {
    if (link->state == THK_LINK_ENDED) return;
    disconnect(link, status, reason);
    enter(link, THK_LINK_ENDED, 0);
}

/* Of a random length, so that a restarted daemon doesn't get all its clients at once. */
static void rest(thk_link *link) {
    int half = link->rest_ms / 2;
    enter(link, THK_LINK_RESTING, half + (int)(now() / 1000 % half));
    link->rest_ms = link->rest_ms * 2 < LONGEST_REST_MS ? link->rest_ms * 2 : LONGEST_REST_MS;
}

static void go_down(thk_link *link, thk_error why, bool is_hopeless) {
    bool has_alternative =
        link->state == THK_LINK_CONNECTING && link->next_address < link->route.count;
    if (is_hopeless || !(has_alternative || link->reconnects)) {
        thk_link_end(link, why.status, why.message);
        return;
    }
    disconnect(link, why.status, why.message);
    if (has_alternative) {
        enter(link, THK_LINK_RESTING, 0);
        return;
    }
    link->next_address = link->route.count = 0;
    rest(link);
}

/* ---- Coming up ---- */

static void dial(thk_link *link) {
    enter(link, THK_LINK_CONNECTING, ATTEMPT_MS);
    thk_stream *stream = &link->stream;
    thk_stream_connect(stream, &link->route.addresses[link->next_address++], link->route.tls,
                       link->endpoint.host);
    thk_stream_flush(stream);
}

/* A name is looked up for each round, since a daemon may come back elsewhere. */
static void start_attempt(thk_link *link) {
    thk_route *route = &link->route;
    bool lacks_tls = link->uses_tls && !route->tls;
    if (route->count == 0 && !lacks_tls)
        route->count = thk_endpoint_address(&link->endpoint, &route->addresses[0]);
    if (route->count > 0) {
        dial(link);
        return;
    }
    enter(link, THK_LINK_SEARCHING, -1);
    link->search = thk_route_search_start(&link->endpoint, lacks_tls, link->ca_file, link->timer);
}

static void finish_search(thk_link *link) {
    thk_tls_context *loaded = link->route.tls;
    if (!thk_route_search_finish(link->search, &link->route)) return;
    link->search = NULL;
    if (loaded) link->route.tls = loaded;
    thk_error error = link->route.error;
    if (error.status == THK_OK) dial(link);
    else go_down(link, error, error.status != THK_CONNECTION);
}

static thk_link_event come_up(thk_link *link) {
    enter(link, THK_LINK_UP, -1);
    link->trouble.status = THK_OK;
    return THK_LINK_CAME_UP;
}

static thk_link_event greet(thk_link *link) {
    if (link->greeting.size == 0) return come_up(link);
    link->state = THK_LINK_GREETING;
    thk_buffer_append(&link->stream.output, link->greeting.data, link->greeting.size);
    thk_stream_flush(&link->stream);
    return THK_LINK_IDLE;
}

/* ---- Messages ---- */

static thk_link_event take_refusal(thk_link *link, thk_value failure) {
    thk_error why;
    thk_read_error(failure, &why);
    bool is_hopeless = why.status == THK_UNAUTHORIZED;
    if (!is_hopeless) why.status = THK_CONNECTION;
    go_down(link, why, is_hopeless);
    return THK_LINK_WENT_DOWN;
}

static thk_link_event take_message(thk_link *link, thk_frame frame, thk_daemon_message *message) {
    if (!thk_read_daemon_message(thk_unpack(frame, &link->arena), message)) {
        thk_link_end(link, THK_CONNECTION, "it does not speak msgpack-RPC");
        return THK_LINK_WENT_DOWN;
    }
    if (message->kind == THK_MESSAGE_IGNORED) return THK_LINK_IDLE;
    if (message->kind == THK_MESSAGE_CLOSING) return take_refusal(link, message->failure);
    if (message->kind == THK_MESSAGE_DURABLE) return THK_LINK_DURABLE;
    if (link->state != THK_LINK_UP)
        return message->failure.kind == THK_NIL ? come_up(link)
                                                : take_refusal(link, message->failure);
    link->rest_ms = SHORTEST_REST_MS;
    return THK_LINK_REPLY;
}

static thk_link_event converse(thk_link *link, bool may_read, thk_frame *frame,
                               thk_daemon_message *message) {
    thk_stream *stream = &link->stream;
    if (may_read) thk_stream_flush(stream);
    if (link->state == THK_LINK_CONNECTING && thk_stream_is_ready(stream) && greet(link))
        return THK_LINK_CAME_UP;
    while (thk_stream_receive(stream, may_read, frame)) {
        thk_link_event event = take_message(link, *frame, message);
        if (event != THK_LINK_IDLE) return event;
    }
    if (stream->failure.status != THK_OK) {
        go_down(link, stream->failure, stream->is_hopeless);
        return THK_LINK_WENT_DOWN;
    }
    if (link->state == THK_LINK_UP) return THK_LINK_IDLE;
    /* Reading is what completes a TLS handshake. */
    if (link->state == THK_LINK_CONNECTING && thk_stream_is_ready(stream)) return greet(link);
    if (!may_read || now() < link->deadline) return THK_LINK_IDLE;
    go_down(link, (thk_error){THK_TIMEOUT, "no answer within 10 seconds"}, false);
    return THK_LINK_WENT_DOWN;
}

thk_link_event thk_link_next(thk_link *link, bool may_read, thk_frame *frame,
                             thk_daemon_message *message) {
    if (link->state == THK_LINK_RESTING && now() >= link->deadline) start_attempt(link);
    if (link->state == THK_LINK_SEARCHING) {
        finish_search(link);
        if (!link->search && link->state != THK_LINK_CONNECTING) return THK_LINK_WENT_DOWN;
    }
    if (link->state < THK_LINK_CONNECTING || link->state > THK_LINK_UP) return THK_LINK_IDLE;
    if (link->state == THK_LINK_UP && !has_no_alarm(link) && now() >= link->deadline) {
        enter(link, THK_LINK_UP, -1);
        return THK_LINK_ALARM;
    }
    thk_link_event event = converse(link, may_read, frame, message);
    watch_socket(link);
    return event;
}

void thk_link_flush(thk_link *link) {
    thk_stream_flush(&link->stream);
    watch_socket(link);
}

/* ---- Opening and closing ---- */

static thk_status pack_greeting(thk_link *link, const thk_client_def *def, thk_error *error) {
    if (def->token && def->token_file)
        return thk_wire_fail(error, THK_BAD_REQUEST, "give a token or a token file, not both");
    if (!def->token && !def->token_file) return THK_OK;
    thk_token read;
    if (def->token_file && thk_token_read(def->token_file, &read, error)) return error->status;
    thk_params params = {.token = thk_string(def->token_file ? read.text : def->token)};
    thk_pack_request_head(&link->greeting, GREETING_ID, "hello");
    thk_pack_params(&link->greeting, thk_hello_params, &params);
    explicit_bzero(&read, sizeof read);
    return THK_OK;
}

static bool wants_tls(const thk_client_def *def, const thk_endpoint *endpoint) {
    thk_address address;
    bool is_loopback =
        thk_endpoint_address(endpoint, &address) && thk_address_is_loopback(&address);
    return def->ca_file || !(is_loopback || def->trusted_network);
}

thk_status thk_link_open(thk_link *link, const thk_client_def *def, thk_error *error) {
    *link = (thk_link){
        .reconnects = def->reconnect, .stream.fd = -1, .rest_ms = SHORTEST_REST_MS, .epoll = -1};
    if (thk_endpoint_parse(def->address, &link->endpoint, error) || pack_greeting(link, def, error))
        return error->status;
    link->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (link->timer < 0) {
        thk_wire_fail(error, THK_CONNECTION, "cannot connect to %s: %s", def->address,
                      strerror(errno));
        thk_buffer_free(&link->greeting);
        return error->status;
    }
    link->address = thk_wire_copy_text(def->address);
    link->ca_file = thk_wire_copy_text(def->ca_file);
    link->uses_tls = wants_tls(def, &link->endpoint);
    enter(link, THK_LINK_RESTING, 0);
    return THK_OK;
}

void thk_link_close(thk_link *link) {
    if (link->search) thk_route_search_abandon(link->search);
    thk_stream_free(&link->stream);
    thk_tls_context_free(link->route.tls);
    close(link->timer);
    if (link->epoll >= 0) close(link->epoll);
    if (link->greeting.data) explicit_bzero(link->greeting.data, link->greeting.size);
    thk_buffer_free(&link->greeting);
    thk_buffer_free(&link->arena);
    free(link->address);
    free(link->ca_file);
}
