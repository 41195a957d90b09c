/* The public API. It moves requests from the outbox to the connection, and delivers their replies
 * to the game. */
#include <thicket/client.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/tick_reply.h>
#include <utlist.h>

#include "connection.h"
#include "log.h"
#include "outbox.h"

/* How long a holder pauses after the daemon has refused to take its ticks again. */
enum { RETRY_MS = 200 };

/* Closing waits this long if the client has no timeout, and this long for a lost connection. */
enum { CLOSING_MS = 30 * 1000, CLOSING_OUTAGE_MS = 1000 };

/* A batch is written in parts of this size, so that the daemon works while the game still sends. */
enum { BATCH_BYTES = 8 * 1024 };

struct thk_client {
    thk_client_def def;
    thk_connection connection;
    thk_outbox outbox;
    thk_request *finished; /* the requests whose outcome has not been delivered, oldest first */
    size_t pending;
    bool is_in_batch;
    bool is_in_outage; /* from a lost connection until the next reply */
    /* What the latest thk_reply points into, besides the connection. */
    thk_buffer kept_reply, arena;
    thk_tick_reader tick_reader;
};

static bool has_ended(const thk_client *client) {
    return client->connection.state == THK_CONNECTION_ENDED;
}

/* ---- Sending ---- */

static thk_status check_can_send(const thk_client *client, thk_error *error) {
    if (has_ended(client)) {
        *error = client->connection.failure;
        return error->status;
    }
    if (client->outbox.bytes <= client->def.max_queued_bytes) return THK_OK;
    return thk_wire_fail(error, THK_LIMIT,
                         "unanswered requests exceed the limit max_queued_bytes (%zu)",
                         client->def.max_queued_bytes);
}

static void write_requests(thk_client *client) {
    if (client->connection.state != THK_CONNECTION_UP || !client->outbox.unwritten) return;
    thk_outbox_write(&client->outbox, &client->connection.stream.output);
    thk_connection_flush(&client->connection);
}

static void write_or_collect(thk_client *client) {
    if (!client->is_in_batch || client->outbox.unwritten_bytes >= BATCH_BYTES)
        write_requests(client);
}

void thk_client_begin_batch(thk_client *client) { client->is_in_batch = true; }

void thk_client_end_batch(thk_client *client) {
    client->is_in_batch = false;
    write_requests(client);
}

static thk_request *sent(thk_client *client, thk_request *request) {
    client->pending++;
    write_or_collect(client);
    /* A refused tick has its outcome already, and a game may be about to wait on thk_client_fd. */
    if (client->outbox.failed) thk_connection_set_alarm(&client->connection, 0);
    return request;
}

thk_status thk_client_send(thk_client *client, const char *method, thk_value params, void *tag,
                           thk_error *error) {
    if (check_can_send(client, error)) return error->status;
    sent(client, thk_outbox_add(&client->outbox, method, params, tag));
    return THK_OK;
}

thk_status thk_client_send_tick(thk_client *client, const char *world, const thk_tick_input *input,
                                void *tag, thk_error *error) {
    if (check_can_send(client, error)) return error->status;
    sent(client, thk_outbox_add_tick(&client->outbox, world, input, tag, false));
    return THK_OK;
}

void thk_client_set_seq(thk_client *client, const char *world, uint64_t seq) {
    thk_outbox_set_seq(&client->outbox, world, seq);
}

void thk_client_set_last_ticket(thk_client *client, const char *world, uint64_t ticket) {
    thk_outbox_raise_last_ticket(&client->outbox, world, ticket);
}

thk_status thk_client_send_flush(thk_client *client, const char *world, void *tag,
                                 thk_error *error) {
    thk_entry name = thk_pair("world", thk_string(world));
    return thk_client_send(client, "world.flush", thk_map(&name, 1), tag, error);
}

/* ---- Delivering replies ---- */

/* A message from the daemon that answers a request. */
typedef struct {
    thk_frame frame; /* empty if the request failed without one */
    thk_daemon_message message;
    uint64_t seq; /* with `tick`, what a successful tick's result holds */
    thk_tick_output tick;
} Response;

/* Fills `seq` and `tick` if the message is a tick's result. False if that is malformed. */
static bool read_tick(thk_client *client, const thk_request *request, Response *response) {
    return !thk_request_is_tick(request) || response->message.failure.kind != THK_NIL ||
           thk_read_tick_reply(&client->tick_reader, response->message.result, &response->seq,
                               &response->tick);
}

/* Frees the request, which is on no list. */
static void deliver(thk_client *client, thk_request *request, const Response *response,
                    thk_reply *reply) {
    *reply = (thk_reply){.tag = request->tag,
                         .resent = request->was_resent,
                         .request_bytes = request->size,
                         .reply_bytes = response->frame.size};
    if (response->frame.size == 0) {
        reply->error = request->error;
    } else if (response->message.failure.kind != THK_NIL) {
        thk_read_error(response->message.failure, &reply->error);
        reply->details = response->message.failure;
    } else if (request->kind == THK_REQUEST_TICK) {
        reply->seq = response->seq;
        reply->tick = response->tick;
        thk_log_problems(&client->def, request->world, &reply->tick);
    } else {
        reply->result = response->message.result;
    }
    client->pending--;
    thk_request_free(request);
}

static bool deliver_merged(thk_client *client, thk_request *request, thk_reply *reply) {
    if (request->tags_given == request->merged_tags.size / sizeof(void *)) return false;
    *reply = (thk_reply){.tag = ((void **)request->merged_tags.data)[request->tags_given++],
                         .error = request->error,
                         .seq = request->error.status == THK_OK ? request->seq : 0,
                         .merged = true};
    client->pending--;
    return true;
}

static void deliver_finished(thk_client *client, thk_request *request, thk_reply *reply) {
    if (deliver_merged(client, request, reply)) return;
    DL_DELETE(client->finished, request);
    thk_buffer_free(&client->kept_reply);
    client->kept_reply = request->reply;
    request->reply = (thk_buffer){0};
    Response response = {
        .frame = {client->kept_reply.data, client->kept_reply.size, request->reply_values}};
    if (response.frame.size > 0) {
        thk_read_daemon_message(thk_unpack(response.frame, &client->arena), &response.message);
        read_tick(client, request, &response);
    }
    deliver(client, request, &response, reply);
}

/* ---- Receiving ---- */

static void collect_failed(thk_client *client) {
    DL_CONCAT(client->finished, client->outbox.failed);
    client->outbox.failed = NULL;
}

static void note_outage(thk_client *client) {
    if (has_ended(client)) return;
    thk_outbox_requeue(&client->outbox, &client->connection.failure);
    if (!client->is_in_outage && client->connection.reconnects) {
        thk_log_line(&client->def, "%s; trying again", client->connection.failure.message);
        client->is_in_outage = true;
    }
}

/* A reply is the array [type, id, error, result], so the result is all after the third item. */
static thk_value packed_result_of(thk_frame frame) {
    thk_cursor cursor = {frame.data, frame.data + frame.size};
    thk_cursor_next(&cursor, &(thk_value){0});
    for (int item = 0; item < 3; item++) thk_cursor_skip(&cursor);
    return thk_text(cursor.at, (size_t)(cursor.end - cursor.at));
}

static thk_answer answer_of(const Response *response) {
    const thk_starts *start = &response->tick.start;
    uint64_t highest_ticket = 0;
    for (size_t i = 0; i < start->count; i++) {
        if (start->ticket[i] > highest_ticket) highest_ticket = start->ticket[i];
    }
    return (thk_answer){response->message.failure, response->message.result,
                        packed_result_of(response->frame), response->seq, highest_ticket};
}

/* Returns the request that the response answers. NULL if there is nothing more to do with it. */
static thk_request *match_response(thk_client *client, Response *response) {
    thk_request *request = thk_outbox_find(&client->outbox, response->message.id);
    if (!request || !read_tick(client, request, response)) {
        thk_connection_end(&client->connection, THK_CONNECTION,
                           request ? "a tick's reply is malformed" : "a reply answers no request");
        return NULL;
    }
    /* A daemon that is stopping answers a search with the error `connection`. The search is then
     * resent with the other requests. */
    thk_value code = thk_get(response->message.failure, "code");
    bool is_stopping = thk_is_text(code, thk_status_code(THK_CONNECTION));
    return is_stopping && client->connection.reconnects ? NULL : request;
}

/* Returns true if `reply` was filled. Otherwise a reply that is for the game is kept for later. */
static bool take_reply(thk_client *client, const thk_request *wanted, Response *response,
                       thk_reply *reply) {
    thk_request *request = match_response(client, response);
    if (!request) return false;
    if (client->is_in_outage) thk_log_line(&client->def, "reached %s", client->connection.address);
    client->is_in_outage = false;
    thk_answer answer = answer_of(response);
    bool is_for_game = thk_outbox_take_reply(&client->outbox, request, &answer);
    write_or_collect(client);
    if (client->outbox.wants_retry) thk_connection_set_alarm(&client->connection, RETRY_MS);
    if (!is_for_game) return false;
    if ((!wanted || request == wanted) && request->merged_tags.size == 0) {
        deliver(client, request, response, reply);
        return true;
    }
    if (answer.failure.kind != THK_NIL) thk_read_error(answer.failure, &request->error);
    thk_buffer_append(&request->reply, response->frame.data, response->frame.size);
    request->reply_values = response->frame.values;
    DL_APPEND(client->finished, request);
    return false;
}

static void retry(thk_client *client) {
    if (!client->outbox.wants_retry) return;
    thk_outbox_retry(&client->outbox);
    write_requests(client);
}

static thk_request *find_finished(const thk_client *client, const thk_request *wanted) {
    thk_request *request = client->finished;
    while (request && wanted && request != wanted) request = request->next;
    return request;
}

/* Delivers the reply to `wanted`, or to any request if `wanted` is NULL. Returns false if no such
 * reply has arrived. */
static bool receive(thk_client *client, const thk_request *wanted, bool may_read,
                    thk_reply *reply) {
    for (;;) {
        if (has_ended(client)) thk_outbox_fail_all(&client->outbox, &client->connection.failure);
        collect_failed(client);
        thk_request *finished = find_finished(client, wanted);
        if (finished) {
            deliver_finished(client, finished, reply);
            return true;
        }
        Response response = {0};
        switch (thk_connection_next(&client->connection, may_read, &response.frame,
                                    &response.message)) {
        case THK_CONNECTION_IDLE: write_requests(client); return false;
        case THK_CONNECTION_CAME_UP: write_requests(client); break;
        case THK_CONNECTION_WENT_DOWN: note_outage(client); break;
        case THK_CONNECTION_ALARM: retry(client); break;
        case THK_CONNECTION_DURABLE:
            thk_outbox_note_durable(&client->outbox, response.message.result);
            break;
        case THK_CONNECTION_REPLY:
            if (take_reply(client, wanted, &response, reply)) return true;
        }
    }
}

static bool await(thk_client *client, const thk_request *wanted, int timeout_ms, thk_reply *reply) {
    int64_t deadline = thk_connection_deadline(timeout_ms);
    /* The reply has seldom arrived yet, so sleeping first saves a system call. */
    if (receive(client, wanted, false, reply)) return true;
    while (thk_connection_wait(&client->connection, deadline)) {
        if (receive(client, wanted, true, reply)) return true;
    }
    return false;
}

bool thk_client_poll(thk_client *client, thk_reply *reply) {
    return receive(client, NULL, true, reply);
}

bool thk_client_wait(thk_client *client, int timeout_ms, thk_reply *reply) {
    return client->pending > 0 && await(client, NULL, timeout_ms, reply);
}

/* ---- Blocking calls ---- */

static void time_out(thk_client *client) {
    const thk_error *outage = thk_client_outage(client);
    char reason[2 * sizeof outage->message];
    snprintf(reason, sizeof reason, "no answer within %d ms%s%s", client->def.timeout_ms,
             outage ? "; last: " : "", outage ? outage->message : "");
    thk_connection_end(&client->connection, THK_TIMEOUT, reason);
}

static thk_status finish_call(thk_client *client, thk_request *request, thk_reply *reply) {
    if (!await(client, sent(client, request), client->def.timeout_ms, reply)) {
        time_out(client);
        receive(client, request, false, reply);
    }
    return reply->error.status;
}

/* The arguments of a call may point into `reply`, so `reply` is written only if the call is
 * refused. */
static bool is_refused(const thk_client *client, thk_reply *reply) {
    thk_error error;
    if (check_can_send(client, &error) == THK_OK) return false;
    *reply = (thk_reply){.error = error};
    return true;
}

static thk_status call(thk_client *client, thk_method_id method, const thk_params *params,
                       thk_reply *reply) {
    if (is_refused(client, reply)) return reply->error.status;
    return finish_call(client, thk_outbox_add_method(&client->outbox, method, params, NULL), reply);
}

thk_status thk_client_call(thk_client *client, const char *method, thk_value params,
                           thk_reply *reply) {
    if (is_refused(client, reply)) return reply->error.status;
    return finish_call(client, thk_outbox_add(&client->outbox, method, params, NULL), reply);
}

thk_status thk_client_tick(thk_client *client, const char *world, const thk_tick_input *input,
                           thk_reply *reply) {
    if (is_refused(client, reply)) return reply->error.status;
    return finish_call(client, thk_outbox_add_tick(&client->outbox, world, input, NULL, true),
                       reply);
}

thk_status thk_client_load_brain(thk_client *client, const char *name, const char *source,
                                 thk_reply *reply) {
    thk_params params = {.brain = thk_string(name), .source = thk_string(source)};
    return call(client, THK_METHOD_BRAIN_LOAD, &params, reply);
}

thk_status thk_client_create_world(thk_client *client, const char *world, const char *brain,
                                   uint64_t seed, thk_reply *reply) {
    return thk_client_create_world_with_budget(client, world, brain, seed, 0, reply);
}

thk_status thk_client_create_world_with_budget(thk_client *client, const char *world,
                                               const char *brain, uint64_t seed,
                                               uint64_t planning_budget, thk_reply *reply) {
    thk_params params = {.world = thk_string(world),
                         .brain = thk_string(brain),
                         .seed = seed,
                         .planning_budget = planning_budget};
    return call(client, THK_METHOD_WORLD_CREATE, &params, reply);
}

thk_status thk_client_drop_world(thk_client *client, const char *world, thk_reply *reply) {
    thk_params params = {.world = thk_string(world)};
    return call(client, THK_METHOD_WORLD_DROP, &params, reply);
}

thk_status thk_client_query(thk_client *client, const char *world, const char *expression,
                            const uint64_t *agent, thk_reply *reply) {
    thk_params params = {.world = thk_string(world),
                         .expression = thk_string(expression),
                         .optional_agent = agent ? thk_uint(*agent) : thk_nil()};
    return call(client, THK_METHOD_WORLD_QUERY, &params, reply);
}

thk_status thk_client_flush(thk_client *client, const char *world, thk_reply *reply) {
    thk_params params = {.world = thk_string(world)};
    return call(client, THK_METHOD_WORLD_FLUSH, &params, reply);
}

/* ---- The connection ---- */

thk_client_def thk_client_def_default(void) {
    return (thk_client_def){.address = THK_DEFAULT_ADDRESS,
                            .timeout_ms = 30 * 1000,
                            .max_queued_bytes = (size_t)256 << 20,
                            .reconnect = true,
                            .attach = true,
                            .merge_backlog = true,
                            .log = thk_log_to_stderr};
}

thk_client *thk_client_open(const thk_client_def *def, thk_error *error) {
    thk_client *client = thk_wire_allocate(sizeof *client);
    if (thk_connection_open(&client->connection, def, error)) {
        free(client);
        return NULL;
    }
    client->def = *def;
    client->def.address = client->def.token = client->def.token_file = client->def.ca_file = NULL;
    thk_outbox_init(&client->outbox, &client->def);
    return client;
}

thk_client *thk_client_connect(const thk_client_def *def, thk_error *error) {
    thk_client *client = thk_client_open(def, error);
    if (!client) return NULL;
    thk_connection *connection = &client->connection;
    connection->reconnects = false;
    int64_t deadline = thk_connection_deadline(def->timeout_ms);
    while (connection->state < THK_CONNECTION_UP && thk_connection_wait(connection, deadline))
        thk_connection_next(connection, true, &(thk_frame){0}, &(thk_daemon_message){0});
    connection->reconnects = def->reconnect;
    if (connection->state == THK_CONNECTION_UP) return client;
    time_out(client);
    *error = connection->failure;
    thk_client_close(client);
    return NULL;
}

/* The daemon answers a detach once all of the world is durable. */
static void detach_from_worlds(thk_client *client) {
    thk_connection *connection = &client->connection;
    void *tag = &client->outbox; /* no request of the game has this one */
    size_t left = thk_outbox_add_detaches(&client->outbox, tag);
    client->pending += left;
    write_requests(client);
    int timeout_ms = client->def.timeout_ms < 0 ? CLOSING_MS : client->def.timeout_ms;
    int64_t deadline = thk_connection_deadline(timeout_ms), outage_deadline = INT64_MAX;
    for (;;) {
        for (thk_reply reply; left > 0 && receive(client, NULL, true, &reply);)
            left -= reply.tag == tag;
        if (left == 0) return;
        /* An outage lasts until a reply comes, since a proxy may accept connections for a daemon
         * that is gone. But a connection that stays open is waited for. */
        bool is_up = connection->state == THK_CONNECTION_UP;
        if (is_up && !client->is_in_outage) outage_deadline = INT64_MAX;
        else if (outage_deadline == INT64_MAX)
            outage_deadline = thk_connection_deadline(CLOSING_OUTAGE_MS);
        int64_t earlier = !is_up && outage_deadline < deadline ? outage_deadline : deadline;
        if (thk_connection_deadline(0) >= earlier || !thk_connection_wait(connection, earlier))
            return;
    }
}

void thk_client_close(thk_client *client) {
    if (!client) return;
    if (!has_ended(client)) detach_from_worlds(client);
    uint64_t undurable = thk_outbox_count_undurable(&client->outbox);
    if (undurable > 0)
        thk_log_line(&client->def, "closing; answered ticks that may not be durable: %" PRIu64,
                     undurable);
    thk_outbox_fail_all(&client->outbox, &client->connection.failure);
    collect_failed(client);
    thk_outbox_free(&client->outbox);
    thk_request *request, *following;
    DL_FOREACH_SAFE(client->finished, request, following) thk_request_free(request);
    thk_connection_close(&client->connection);
    thk_buffer_free(&client->kept_reply);
    thk_buffer_free(&client->arena);
    thk_tick_reader_free(&client->tick_reader);
    free(client);
}

const thk_error *thk_client_failure(const thk_client *client) {
    return has_ended(client) ? &client->connection.failure : NULL;
}

const thk_error *thk_client_outage(const thk_client *client) {
    const thk_error *failure = &client->connection.failure;
    return has_ended(client) || failure->status == THK_OK ? NULL : failure;
}

uint64_t thk_client_durable_seq(const thk_client *client, const char *world) {
    const thk_holder *holder = thk_outbox_holder(&client->outbox, world);
    return holder ? holder->log.durable.seq : 0;
}

uint64_t thk_client_last_ticket(const thk_client *client, const char *world) {
    const thk_holder *holder = thk_outbox_holder(&client->outbox, world);
    return holder ? holder->last_ticket : 0;
}

size_t thk_client_pending(const thk_client *client) { return client->pending; }

int thk_client_fd(thk_client *client) { return thk_connection_fd(&client->connection); }
