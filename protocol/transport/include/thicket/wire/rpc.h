/* The envelopes of msgpack-RPC: requests, replies, errors, and the daemon's notifications. */
#ifndef THICKET_WIRE_RPC_H
#define THICKET_WIRE_RPC_H

#include <thicket/wire/codec.h>

enum { THK_PROTOCOL_VERSION = 1 };

/* ---- Requests ---- */

typedef struct {
    bool is_notification; /* and then nothing else is read */
    bool has_id;
    uint64_t id;
    thk_value method;     /* text */
    size_t params_offset; /* of the map of parameters, which runs to the end; 0 if there is none */
} thk_request_head;

/* Starts a request; the caller then packs its map of parameters. */
void thk_pack_request_head(thk_buffer *out, uint64_t id, const char *method);

/* Reads as far as the parameters. Even a message that is malformed or cut short may yield an id,
 * so that its error can be answered. */
thk_status thk_read_request_head(const char *data, size_t size, thk_request_head *head,
                                 thk_error *error);

/* The map of parameters, still packed. */
thk_frame thk_request_params(thk_frame request, const thk_request_head *head);

/* Finds one scalar parameter without unpacking the others; nil if it is absent. */
thk_value thk_peek_param(thk_frame params, const char *name);

/* ---- Replies ---- */

/* Starts a successful reply; the caller then packs its result. */
void thk_pack_result_head(thk_buffer *out, uint64_t id);

/* A whole reply. `details` is a map whose entries join `code` and `message`, or nil. */
void thk_pack_error(thk_buffer *out, uint64_t id, const thk_error *error, thk_value details);

/* A whole reply whose error is the text "CODE: MESSAGE", for clients that take no other. */
void thk_pack_text_error(thk_buffer *out, uint64_t id, const thk_error *error);

/* The notification that says why the daemon is closing a connection. */
void thk_pack_closing(thk_buffer *out, const thk_error *error);

/* The notification that tells a holder how far its world is durable. */
void thk_pack_durable(thk_buffer *out, thk_value world, uint64_t seq, uint64_t chain);

typedef enum {
    THK_MESSAGE_REPLY,
    THK_MESSAGE_CLOSING,
    THK_MESSAGE_DURABLE,
    THK_MESSAGE_IGNORED
} thk_message_kind;

typedef struct {
    thk_message_kind kind;
    uint64_t id;
    thk_value failure; /* the error map; nil on success */
    thk_value result;  /* for THK_MESSAGE_DURABLE: {world, seq, chain} */
} thk_daemon_message;

/* Reads an unpacked message from the daemon. False if it is not msgpack-RPC. */
bool thk_read_daemon_message(thk_value message, thk_daemon_message *out);

/* Reads an error map. A code that is newer than this library reads as THK_BAD_REQUEST. */
void thk_read_error(thk_value failure, thk_error *error);

#endif
