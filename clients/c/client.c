/* Matches replies to requests, and numbers each world's ticks. */
#include <thicket/client.h>

#include <stdio.h>
#include <thicket/wire/hash_map.h>
#include <thicket/wire/methods.h>
#include <thicket/wire/rpc.h>
#include <thicket/wire/tick_reply.h>
#include <utlist.h>

#include "problems.h"
#include "stream.h"

typedef struct {
    uint64_t next_seq; /* 0 while unknown; ticks then go without one, and a reply tells */
    uint64_t ticks_sent;
    size_t in_flight;
    bool forgotten; /* out of the table, and kept only for its ticks in flight */
    UT_hash_handle hh;
    char name[];
} World;

typedef struct Request {
    uint32_t id;
    void *tag;
    World *world;          /* for a tick */
    uint64_t ticks_before; /* the world's ticks_sent when it was sent */
    size_t size;
    thk_buffer early_reply; /* one that arrived while a blocking call awaited another */
    size_t early_values;
    struct Request *prev, *next;
} Request;

struct thk_client {
    thk_client_def def;
    thk_stream stream;
    uint32_t last_id;
    Request *unanswered; /* oldest first, which is nearly always the next to be answered */
    Request *answered;   /* those with an early reply */
    size_t pending;
    World *worlds;
    /* What the latest thk_reply points into, besides the stream's input. */
    thk_buffer early_reply, arena;
    thk_tick_reader tick_reader;
};

/* ---- Worlds ---- */

static World *find_world(thk_client *client, const char *name) {
    size_t size = strlen(name);
    World *world;
    HASH_FIND(hh, client->worlds, name, size, world);
    if (world) return world;
    world = thk_wire_allocate(sizeof *world + size + 1);
    memcpy(world->name, name, size + 1);
    HASH_ADD_KEYPTR(hh, client->worlds, world->name, size, world);
    return world;
}

/* Later ticks start a new record, so the replies still to come can't mislead them. */
static void forget_seq(thk_client *client, World *world) {
    if (!world->forgotten) HASH_DEL(client->worlds, world);
    world->forgotten = true;
    if (world->in_flight == 0) free(world);
}

static void note_tick_reply(thk_client *client, const Request *request, const thk_reply *reply) {
    World *world = request->world;
    thk_log_problems(&client->def, world->name, &reply->tick);
    world->in_flight--;
    if (reply->error.status != THK_OK || world->forgotten) forget_seq(client, world);
    else if (world->next_seq == 0)
        world->next_seq = reply->seq + (world->ticks_sent - request->ticks_before);
}

/* These methods move a world's numbers without the client counting. */
static void note_method(thk_client *client, const char *method, thk_value name) {
    if (name.kind != THK_TEXT) return;
    if (strcmp(method, "world.create") != 0 && strcmp(method, "world.drop") != 0 &&
        strcmp(method, "world.tick") != 0)
        return;
    World *world;
    HASH_FIND(hh, client->worlds, name.as.text, name.count, world);
    if (world) forget_seq(client, world);
}

void thk_client_set_seq(thk_client *client, const char *world, uint64_t seq) {
    forget_seq(client, find_world(client, world));
    find_world(client, world)->next_seq = seq;
}

/* ---- Sending ---- */

static thk_status check_room(thk_client *client, thk_error *error) {
    thk_stream *stream = &client->stream;
    if (thk_stream_unwritten(stream) > client->def.max_queued_bytes) thk_stream_flush(stream);
    if (stream->failure.status != THK_OK) {
        *error = stream->failure;
        return error->status;
    }
    if (thk_stream_unwritten(stream) <= client->def.max_queued_bytes) return THK_OK;
    return thk_wire_fail(error, THK_LIMIT,
                         "unwritten requests exceed the limit max_queued_bytes (%zu)",
                         client->def.max_queued_bytes);
}

/* The parameters are the struct that `table` describes, or without a table a thk_value. */
static Request *send_request(thk_client *client, const char *method, const thk_param *table,
                             const void *params, void *tag) {
    thk_buffer *output = &client->stream.output;
    size_t start = output->size;
    thk_pack_request_head(output, ++client->last_id, method);
    if (table) thk_pack_params(output, table, params);
    else thk_pack(output, *(const thk_value *)params);
    size_t size = output->size - start;
    thk_stream_flush(&client->stream);

    Request *request = thk_wire_allocate(sizeof *request);
    *request = (Request){.id = client->last_id, .tag = tag, .size = size};
    DL_APPEND(client->unanswered, request);
    client->pending++;
    return request;
}

thk_status thk_client_send(thk_client *client, const char *method, thk_value params, void *tag,
                           thk_error *error) {
    if (check_room(client, error)) return error->status;
    send_request(client, method, NULL, &params, tag);
    note_method(client, method, thk_get(params, "world"));
    return THK_OK;
}

thk_status thk_client_send_tick(thk_client *client, const char *world, const thk_tick_input *input,
                                void *tag, thk_error *error) {
    if (check_room(client, error)) return error->status;
    World *known = find_world(client, world);
    thk_params params = {.world = thk_string(world),
                         .seq = known->next_seq,
                         .columns = !client->def.row_replies,
                         .tick = *input};
    Request *request = send_request(client, "world.tick", thk_world_tick_params, &params, tag);
    request->world = known;
    request->ticks_before = known->ticks_sent++;
    known->in_flight++;
    if (known->next_seq != 0) known->next_seq++;
    return THK_OK;
}

/* ---- Receiving ---- */

/* Hands over and frees a request that is on neither list. Without `message` it was lost. */
static void conclude(thk_client *client, Request *request, const thk_daemon_message *message,
                     size_t size, thk_reply *reply) {
    *reply = (thk_reply){.tag = request->tag, .request_bytes = request->size, .reply_bytes = size};
    if (!message) {
        reply->error = client->stream.failure;
    } else if (message->failure.kind != THK_NIL) {
        thk_read_error(message->failure, &reply->error);
        reply->details = message->failure;
    } else if (!request->world) {
        reply->result = message->result;
    } else if (!thk_read_tick_reply(&client->tick_reader, message->result, &reply->seq,
                                    &reply->tick)) {
        thk_stream_fail(&client->stream, THK_CONNECTION, "a tick's reply is malformed");
        *reply = (thk_reply){.tag = request->tag, .error = client->stream.failure};
    }
    if (request->world) note_tick_reply(client, request, reply);
    client->pending--;
    free(request);
}

static void conclude_early(thk_client *client, thk_reply *reply) {
    Request *request = client->answered;
    DL_DELETE(client->answered, request);
    thk_buffer_free(&client->early_reply);
    client->early_reply = request->early_reply;
    thk_frame frame = {client->early_reply.data, client->early_reply.size, request->early_values};
    thk_daemon_message message;
    thk_read_daemon_message(thk_unpack(frame, &client->arena), &message);
    conclude(client, request, &message, frame.size, reply);
}

/* Takes a request off the unanswered list; NULL if it isn't there. */
static Request *take_unanswered(thk_client *client, uint64_t id) {
    Request *request;
    DL_SEARCH_SCALAR(client->unanswered, request, id, id);
    if (request) DL_DELETE(client->unanswered, request);
    return request;
}

/* Takes the request that `frame` answers; NULL if it answers none. */
static Request *match(thk_client *client, thk_frame frame, thk_daemon_message *message) {
    if (!thk_read_daemon_message(thk_unpack(frame, &client->arena), message)) {
        thk_stream_fail(&client->stream, THK_CONNECTION, "it does not speak msgpack-RPC");
        return NULL;
    }
    if (message->kind == THK_MESSAGE_CLOSING) {
        thk_error reason;
        thk_read_error(message->failure, &reason);
        thk_stream_fail(&client->stream, THK_CONNECTION, reason.message);
    }
    if (message->kind != THK_MESSAGE_REPLY) return NULL;
    Request *request = take_unanswered(client, message->id);
    if (!request) thk_stream_fail(&client->stream, THK_CONNECTION, "a reply answers no request");
    return request;
}

/* Hands over the reply to `wanted`, or to any request if that is NULL, if it can be had now. */
static bool receive(thk_client *client, Request *wanted, bool may_read, thk_reply *reply) {
    if (!wanted && client->answered) {
        conclude_early(client, reply);
        return true;
    }
    if (may_read) thk_stream_flush(&client->stream);
    thk_frame frame;
    while (thk_stream_receive(&client->stream, may_read, &frame)) {
        thk_daemon_message message;
        Request *request = match(client, frame, &message);
        if (!request) continue;
        if (!wanted || request == wanted) {
            conclude(client, request, &message, frame.size, reply);
            return true;
        }
        thk_buffer_append(&request->early_reply, frame.data, frame.size);
        request->early_values = frame.values;
        DL_APPEND(client->answered, request);
    }
    if (client->stream.failure.status == THK_OK || !client->unanswered) return false;
    Request *lost = take_unanswered(client, (wanted ? wanted : client->unanswered)->id);
    if (lost) conclude(client, lost, NULL, 0, reply);
    return lost != NULL;
}

static bool await(thk_client *client, Request *wanted, int timeout_ms, thk_reply *reply) {
    int64_t deadline = thk_stream_deadline(timeout_ms);
    /* The reply has seldom arrived yet, so sleeping first saves a system call. */
    if (receive(client, wanted, false, reply)) return true;
    while (thk_stream_wait(&client->stream, deadline)) {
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
    char reason[48];
    snprintf(reason, sizeof reason, "no answer within %d ms", client->def.timeout_ms);
    thk_stream_fail(&client->stream, THK_TIMEOUT, reason);
}

/* Waits for the request that has just been sent; if it wasn't, `refusal` says why. */
static thk_status finish_call(thk_client *client, thk_status sent, const thk_error *refusal,
                              thk_reply *reply) {
    if (sent != THK_OK) {
        *reply = (thk_reply){.error = *refusal};
        return sent;
    }
    Request *newest = client->unanswered->prev;
    if (!await(client, newest, client->def.timeout_ms, reply)) {
        time_out(client);
        receive(client, newest, false, reply);
    }
    return reply->error.status;
}

thk_status thk_client_call(thk_client *client, const char *method, thk_value params,
                           thk_reply *reply) {
    thk_error error;
    thk_status sent = thk_client_send(client, method, params, NULL, &error);
    return finish_call(client, sent, &error, reply);
}

thk_status thk_client_tick(thk_client *client, const char *world, const thk_tick_input *input,
                           thk_reply *reply) {
    thk_error error;
    thk_status sent = thk_client_send_tick(client, world, input, NULL, &error);
    return finish_call(client, sent, &error, reply);
}

static thk_status call_with_table(thk_client *client, const char *method, const thk_param *table,
                                  const thk_params *params, thk_reply *reply) {
    thk_error error;
    thk_status sent = check_room(client, &error);
    if (sent == THK_OK) {
        send_request(client, method, table, params, NULL);
        note_method(client, method, params->world);
    }
    return finish_call(client, sent, &error, reply);
}

thk_status thk_client_load_brain(thk_client *client, const char *name, const char *source,
                                 thk_reply *reply) {
    thk_params params = {.brain = thk_string(name), .source = thk_string(source)};
    return call_with_table(client, "brain.load", thk_brain_load_params, &params, reply);
}

thk_status thk_client_create_world(thk_client *client, const char *world, const char *brain,
                                   uint64_t seed, thk_reply *reply) {
    thk_params params = {.world = thk_string(world), .brain = thk_string(brain), .seed = seed};
    if (call_with_table(client, "world.create", thk_world_create_params, &params, reply) == THK_OK)
        thk_client_set_seq(client, world, 1);
    return reply->error.status;
}

thk_status thk_client_drop_world(thk_client *client, const char *world, thk_reply *reply) {
    thk_params params = {.world = thk_string(world)};
    return call_with_table(client, "world.drop", thk_world_drop_params, &params, reply);
}

/* ---- The connection ---- */

thk_client_def thk_client_def_default(void) {
    return (thk_client_def){.address = THK_DEFAULT_ADDRESS,
                            .timeout_ms = 30 * 1000,
                            .max_queued_bytes = (size_t)64 << 20,
                            .log = thk_log_to_stderr};
}

thk_client *thk_client_open(const thk_client_def *def, thk_error *error) {
    thk_stream stream;
    if (thk_stream_open(&stream, def->address, error)) return NULL;
    thk_client *client = thk_wire_allocate(sizeof *client);
    client->def = *def;
    client->def.address = NULL;
    client->stream = stream;
    return client;
}

thk_client *thk_client_connect(const thk_client_def *def, thk_error *error) {
    thk_client *client = thk_client_open(def, error);
    if (!client) return NULL;
    thk_stream *stream = &client->stream;
    if (thk_stream_wait(stream, thk_stream_deadline(def->timeout_ms))) thk_stream_flush(stream);
    if (stream->connected) return client;
    time_out(client);
    *error = stream->failure;
    thk_client_close(client);
    return NULL;
}

static void free_requests(thk_client *client, Request *list) {
    const thk_reply lost = {.error.status = THK_CONNECTION};
    Request *request, *following;
    DL_FOREACH_SAFE(list, request, following) {
        if (request->world) note_tick_reply(client, request, &lost);
        thk_buffer_free(&request->early_reply);
        free(request);
    }
}

void thk_client_close(thk_client *client) {
    if (!client) return;
    free_requests(client, client->unanswered);
    free_requests(client, client->answered);
    World *world = client->worlds;
    HASH_CLEAR(hh, client->worlds);
    while (world) {
        World *following = world->hh.next;
        free(world);
        world = following;
    }
    thk_stream_close(&client->stream);
    thk_buffer_free(&client->early_reply);
    thk_buffer_free(&client->arena);
    thk_tick_reader_free(&client->tick_reader);
    free(client);
}

const thk_error *thk_client_failure(const thk_client *client) {
    return client->stream.failure.status == THK_OK ? NULL : &client->stream.failure;
}

size_t thk_client_pending(const thk_client *client) { return client->pending; }

int thk_client_fd(const thk_client *client) { return client->stream.fd; }

bool thk_client_wants_write(const thk_client *client) {
    return thk_stream_wants_write(&client->stream);
}
