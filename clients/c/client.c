/* Moves requests from the outbox to the link, and hands their replies over. */
#include <thicket/client.h>

#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/tick_reply.h>
#include <utlist.h>

#include "link.h"
#include "outbox.h"
#include "problems.h"

struct thk_client {
    thk_client_def def;
    thk_link link;
    thk_outbox outbox;
    thk_request *concluded; /* those whose outcome has not been handed over, oldest first */
    size_t pending;
    bool has_logged_outage;
    /* What the latest thk_reply points into, besides the link. */
    thk_buffer kept_reply, arena;
    thk_tick_reader tick_reader;
};

static bool has_ended(const thk_client *client) { return client->link.state == THK_LINK_ENDED; }

/* ---- Sending ---- */

static thk_status check_room(const thk_client *client, thk_error *error) {
    if (has_ended(client)) {
        *error = client->link.trouble;
        return error->status;
    }
    if (client->outbox.bytes <= client->def.max_queued_bytes) return THK_OK;
    return thk_wire_fail(error, THK_LIMIT,
                         "unanswered requests exceed the limit max_queued_bytes (%zu)",
                         client->def.max_queued_bytes);
}

static void write_requests(thk_client *client) {
    if (client->link.state != THK_LINK_UP || !client->outbox.unwritten) return;
    thk_outbox_write(&client->outbox, &client->link.stream.output);
    thk_link_flush(&client->link);
}

static thk_request *sent(thk_client *client, thk_request *request) {
    client->pending++;
    write_requests(client);
    return request;
}

thk_status thk_client_send(thk_client *client, const char *method, thk_value params, void *tag,
                           thk_error *error) {
    if (check_room(client, error)) return error->status;
    sent(client, thk_outbox_add(&client->outbox, method, NULL, &params, tag));
    return THK_OK;
}

thk_status thk_client_send_tick(thk_client *client, const char *world, const thk_tick_input *input,
                                void *tag, thk_error *error) {
    if (check_room(client, error)) return error->status;
    sent(client, thk_outbox_add_tick(&client->outbox, world, input, tag, false));
    return THK_OK;
}

void thk_client_set_seq(thk_client *client, const char *world, uint64_t seq) {
    thk_outbox_set_seq(&client->outbox, world, seq);
}

/* ---- Handing over ---- */

static void read_tick(thk_client *client, const thk_request *request, thk_value result,
                      thk_reply *reply) {
    if (thk_read_tick_reply(&client->tick_reader, result, &reply->seq, &reply->tick)) {
        thk_log_problems(&client->def, request->world, &reply->tick);
        return;
    }
    thk_link_end(&client->link, THK_CONNECTION, "a tick's reply is malformed");
    *reply = (thk_reply){.tag = request->tag, .error = client->link.trouble};
}

/* Frees the request, which is on no list. Without `message` it failed with its own error. */
static void hand_over(thk_client *client, thk_request *request, const thk_daemon_message *message,
                      size_t size, thk_reply *reply) {
    *reply = (thk_reply){.tag = request->tag,
                         .resent = request->was_resent,
                         .request_bytes = request->size,
                         .reply_bytes = size};
    if (!message) {
        reply->error = request->error;
    } else if (message->failure.kind != THK_NIL) {
        thk_read_error(message->failure, &reply->error);
        reply->details = message->failure;
    } else if (request->is_tick) {
        read_tick(client, request, message->result, reply);
    } else {
        reply->result = message->result;
    }
    client->pending--;
    thk_request_free(request);
}

static bool hand_over_merged(thk_client *client, thk_request *request, thk_reply *reply) {
    if (request->tags_given == request->merged_tags.size / sizeof(void *)) return false;
    *reply = (thk_reply){.tag = ((void **)request->merged_tags.data)[request->tags_given++],
                         .error = request->error,
                         .seq = request->error.status == THK_OK ? request->seq : 0,
                         .merged = true};
    client->pending--;
    return true;
}

static void hand_over_concluded(thk_client *client, thk_request *request, thk_reply *reply) {
    if (hand_over_merged(client, request, reply)) return;
    DL_DELETE(client->concluded, request);
    thk_buffer_free(&client->kept_reply);
    client->kept_reply = request->reply;
    request->reply = (thk_buffer){0};
    thk_frame frame = {client->kept_reply.data, client->kept_reply.size, request->reply_values};
    thk_daemon_message message;
    if (frame.size > 0) thk_read_daemon_message(thk_unpack(frame, &client->arena), &message);
    hand_over(client, request, frame.size > 0 ? &message : NULL, frame.size, reply);
}

/* ---- Receiving ---- */

static void fail_requests(thk_client *client, thk_request *list) {
    for (thk_request *request = list; request; request = request->next)
        request->error = client->link.trouble;
    DL_CONCAT(client->concluded, list);
}

static void note_outage(thk_client *client) {
    if (has_ended(client)) return;
    fail_requests(client, thk_outbox_rewind(&client->outbox));
    if (!client->has_logged_outage && client->link.reconnects) {
        thk_log_line(&client->def, "%s; trying again", client->link.trouble.message);
        client->has_logged_outage = true;
    }
}

/* Returns whether it has been handed over. If not, it is kept. */
static bool take_reply(thk_client *client, const thk_request *wanted, thk_frame frame,
                       const thk_daemon_message *message, thk_reply *reply) {
    thk_request *request = thk_outbox_find(&client->outbox, message->id);
    if (!request) {
        thk_link_end(&client->link, THK_CONNECTION, "a reply answers no request");
        return false;
    }
    /* A daemon that is stopping says this of a search, which is then resent with the rest. */
    if (client->link.reconnects &&
        thk_is_text(thk_get(message->failure, "code"), thk_status_code(THK_CONNECTION)))
        return false;
    if (client->has_logged_outage) thk_log_line(&client->def, "reached %s", client->link.address);
    client->has_logged_outage = false;
    request = thk_outbox_settle(&client->outbox, request, message->failure);
    write_requests(client);
    if (!request) return false;
    if ((!wanted || request == wanted) && request->merged_tags.size == 0) {
        hand_over(client, request, message, frame.size, reply);
        return true;
    }
    if (message->failure.kind != THK_NIL) thk_read_error(message->failure, &request->error);
    thk_buffer_append(&request->reply, frame.data, frame.size);
    request->reply_values = frame.values;
    DL_APPEND(client->concluded, request);
    return false;
}

static thk_request *find_concluded(const thk_client *client, const thk_request *wanted) {
    thk_request *request = client->concluded;
    while (request && wanted && request != wanted) request = request->next;
    return request;
}

/* Hands over the reply to `wanted`, or to any request if that is NULL, if it can be had now. */
static bool receive(thk_client *client, const thk_request *wanted, bool may_read,
                    thk_reply *reply) {
    for (;;) {
        if (has_ended(client)) fail_requests(client, thk_outbox_drain(&client->outbox));
        thk_request *concluded = find_concluded(client, wanted);
        if (concluded) {
            hand_over_concluded(client, concluded, reply);
            return true;
        }
        thk_frame frame;
        thk_daemon_message message;
        switch (thk_link_next(&client->link, may_read, &frame, &message)) {
        case THK_LINK_IDLE: return false;
        case THK_LINK_CAME_UP: write_requests(client); break;
        case THK_LINK_WENT_DOWN: note_outage(client); break;
        case THK_LINK_REPLY:
            if (take_reply(client, wanted, frame, &message, reply)) return true;
        }
    }
}

static bool await(thk_client *client, const thk_request *wanted, int timeout_ms, thk_reply *reply) {
    int64_t deadline = thk_link_deadline(timeout_ms);
    /* The reply has seldom arrived yet, so sleeping first saves a system call. */
    if (receive(client, wanted, false, reply)) return true;
    while (thk_link_wait(&client->link, deadline)) {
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
    thk_link_end(&client->link, THK_TIMEOUT, reason);
}

static thk_status finish_call(thk_client *client, thk_request *request, thk_reply *reply) {
    if (!await(client, sent(client, request), client->def.timeout_ms, reply)) {
        time_out(client);
        receive(client, request, false, reply);
    }
    return reply->error.status;
}

/* The arguments of a call may point into `reply`, so it is touched only on a refusal. */
static bool is_refused(const thk_client *client, thk_reply *reply) {
    thk_error error;
    if (check_room(client, &error) == THK_OK) return false;
    *reply = (thk_reply){.error = error};
    return true;
}

static thk_status call(thk_client *client, const char *method, const thk_param *table,
                       const void *params, thk_reply *reply) {
    if (is_refused(client, reply)) return reply->error.status;
    return finish_call(client, thk_outbox_add(&client->outbox, method, table, params, NULL), reply);
}

thk_status thk_client_call(thk_client *client, const char *method, thk_value params,
                           thk_reply *reply) {
    return call(client, method, NULL, &params, reply);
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
    return call(client, "brain.load", thk_brain_load_params, &params, reply);
}

thk_status thk_client_create_world(thk_client *client, const char *world, const char *brain,
                                   uint64_t seed, thk_reply *reply) {
    thk_params params = {.world = thk_string(world), .brain = thk_string(brain), .seed = seed};
    return call(client, "world.create", thk_world_create_params, &params, reply);
}

thk_status thk_client_drop_world(thk_client *client, const char *world, thk_reply *reply) {
    thk_params params = {.world = thk_string(world)};
    return call(client, "world.drop", thk_world_drop_params, &params, reply);
}

/* ---- The connection ---- */

thk_client_def thk_client_def_default(void) {
    return (thk_client_def){.address = THK_DEFAULT_ADDRESS,
                            .timeout_ms = 30 * 1000,
                            .max_queued_bytes = (size_t)256 << 20,
                            .reconnect = true,
                            .merge_backlog = true,
                            .log = thk_log_to_stderr};
}

thk_client *thk_client_open(const thk_client_def *def, thk_error *error) {
    thk_client *client = thk_wire_allocate(sizeof *client);
    if (thk_link_open(&client->link, def, error)) {
        free(client);
        return NULL;
    }
    client->def = *def;
    client->def.address = client->def.token = client->def.token_file = client->def.ca_file = NULL;
    client->outbox = (thk_outbox){.columns = !def->row_replies, .merges = def->merge_backlog};
    return client;
}

thk_client *thk_client_connect(const thk_client_def *def, thk_error *error) {
    thk_client *client = thk_client_open(def, error);
    if (!client) return NULL;
    thk_link *link = &client->link;
    link->reconnects = false;
    int64_t deadline = thk_link_deadline(def->timeout_ms);
    while (link->state < THK_LINK_UP && thk_link_wait(link, deadline))
        thk_link_next(link, true, &(thk_frame){0}, &(thk_daemon_message){0});
    link->reconnects = def->reconnect;
    if (link->state == THK_LINK_UP) return client;
    time_out(client);
    *error = link->trouble;
    thk_client_close(client);
    return NULL;
}

void thk_client_close(thk_client *client) {
    if (!client) return;
    fail_requests(client, thk_outbox_drain(&client->outbox));
    thk_request *request, *following;
    DL_FOREACH_SAFE(client->concluded, request, following) thk_request_free(request);
    thk_link_close(&client->link);
    thk_buffer_free(&client->kept_reply);
    thk_buffer_free(&client->arena);
    thk_tick_reader_free(&client->tick_reader);
    free(client);
}

const thk_error *thk_client_failure(const thk_client *client) {
    return has_ended(client) ? &client->link.trouble : NULL;
}

const thk_error *thk_client_outage(const thk_client *client) {
    const thk_error *trouble = &client->link.trouble;
    return has_ended(client) || trouble->status == THK_OK ? NULL : trouble;
}

size_t thk_client_pending(const thk_client *client) { return client->pending; }

int thk_client_fd(thk_client *client) { return thk_link_fd(&client->link); }
