#include "message_relay.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <thicket/wire/rpc.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024 };

typedef struct {
    int socket;
    thk_buffer input;
    thk_scanner scanner;
} End;

static bool send_all(const End *end, const char *bytes, size_t size) {
    return send(end->socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool is_time_to_cut(MessageRelay *relay) {
    if (relay->cut_in == 0 || --relay->cut_in != 0) return false;
    relay->cuts++;
    return true;
}

static bool refuse(const End *client, uint64_t id) {
    thk_buffer reply = {0};
    thk_pack_error(&reply, id, &(thk_error){THK_STORAGE, "the disk is full"}, thk_nil());
    bool is_sent = send_all(client, reply.data, reply.size);
    thk_buffer_free(&reply);
    return is_sent;
}

/* Each of these returns false when the connection is to end. */
static bool pass_request(MessageRelay *relay, thk_frame frame, End *client, const End *daemon) {
    thk_request_head head;
    if (thk_read_request_head(frame.data, frame.size, &head, &(thk_error){0})) abort();
    if (is_time_to_cut(relay)) return false;
    bool is_tick = thk_is_text(head.method, "world.tick");
    bool is_attach = thk_is_text(head.method, "world.attach");
    uint64_t seq = 0;
    if (is_tick) thk_to_uint(thk_peek_param(thk_request_params(frame, &head), "seq"), &seq);
    if ((is_tick || is_attach) && seq == (uint64_t)relay->refused_seq && relay->refusals > 0) {
        relay->refusals--;
        return refuse(client, head.id);
    }
    char *column = memmem(client->input.data, frame.size, "\xa2hp", 3);
    if (column && seq != 0 && seq == (uint64_t)relay->garbled_seq) column[2] = 'q';
    relay->ticks += is_tick;
    relay->attaches += is_attach;
    return send_all(daemon, frame.data, frame.size);
}

static bool pass_reply(MessageRelay *relay, thk_frame frame, const End *client) {
    thk_buffer arena = {0};
    thk_daemon_message message;
    if (!thk_read_daemon_message(thk_unpack(frame, &arena), &message)) abort();
    thk_buffer_free(&arena);
    if (message.kind == THK_MESSAGE_DURABLE && relay->withholds_durable) return true;
    if (message.kind == THK_MESSAGE_REPLY && is_time_to_cut(relay)) return false;
    return send_all(client, frame.data, frame.size);
}

static bool pass_messages(MessageRelay *relay, End *source, End *client, const End *daemon) {
    thk_buffer *input = &source->input;
    ssize_t received = recv(source->socket, thk_buffer_reserve(input, CHUNK_BYTES), CHUNK_BYTES, 0);
    if (received <= 0) return false;
    input->size += (size_t)received;
    thk_frame frame;
    thk_frame_limits unlimited = {UINT32_MAX, UINT32_MAX};
    while (thk_scan(&source->scanner, input->data, input->size, unlimited, &frame,
                    &(thk_error){0}) == THK_SCAN_COMPLETE) {
        if (!(source == client ? pass_request(relay, frame, client, daemon)
                               : pass_reply(relay, frame, client)))
            return false;
        input->size -= frame.size;
        memmove(input->data, input->data + frame.size, input->size);
    }
    return true;
}

static struct sockaddr_in loopback(int port) {
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static void carry(MessageRelay *relay, int accepted) {
    End client = {.socket = accepted};
    End daemon = {.socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    int port = relay->daemon_port, longest = relay->longest_connection, on = 1;
    if (longest) relay->cut_in = 1 + rand_r(&relay->seed) % longest;
    setsockopt(client.socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(daemon.socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    struct sockaddr_in target = loopback(port);
    bool is_open = port && connect(daemon.socket, (struct sockaddr *)&target, sizeof target) == 0;
    while (is_open) {
        struct pollfd ends[] = {{client.socket, POLLIN, 0}, {daemon.socket, POLLIN, 0}};
        if (poll(ends, 2, -1) > 0)
            is_open = pass_messages(relay, ends[0].revents ? &client : &daemon, &client, &daemon);
    }
    close(client.socket);
    close(daemon.socket);
    thk_buffer_free(&client.input);
    thk_buffer_free(&daemon.input);
}

static void *serve(void *context) {
    MessageRelay *relay = context;
    for (int client; (client = accept4(relay->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        carry(relay, client);
    return NULL;
}

void relay_start(MessageRelay *relay) {
    struct sockaddr_in any_port = loopback(0);
    thk_address bound;
    relay->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(relay->listener, (struct sockaddr *)&any_port, sizeof any_port) != 0 ||
        listen(relay->listener, 8) != 0 ||
        getsockname(relay->listener, &bound.any, &(socklen_t){sizeof bound}) != 0 ||
        pthread_create(&relay->thread, NULL, serve, relay) != 0)
        abort();
    relay->address = thk_address_show(&bound);
}

void relay_stop(MessageRelay *relay) {
    shutdown(relay->listener, SHUT_RDWR);
    pthread_join(relay->thread, NULL);
    close(relay->listener);
}
