#include <thicket/wire/rpc.h>

#include <stdio.h>
#include <thicket/wire/text.h>

#include <thicket/wire/packer.h>

enum { REQUEST, REPLY, NOTIFICATION };

static const char closing_method[] = "closing", durable_method[] = "durable";

void thk_pack_request_head(thk_buffer *out, uint64_t id, const char *method) {
    msgpack_pack_array(out, 4);
    msgpack_pack_uint8(out, REQUEST);
    msgpack_pack_uint64(out, id);
    thk_pack(out, thk_string(method));
    msgpack_pack_array(out, 1);
}

static bool is_absent(thk_value value) {
    return value.kind == THK_NIL ||
           ((value.kind == THK_ARRAY || value.kind == THK_MAP) && value.count == 0);
}

static thk_status find_params(thk_cursor *cursor, const char *data, thk_request_head *head,
                              thk_error *error) {
    thk_value wrapper, params;
    thk_cursor_next(cursor, &wrapper);
    if (is_absent(wrapper)) return THK_OK;
    if (wrapper.kind != THK_ARRAY || wrapper.count != 1)
        return thk_wire_fail(error, THK_BAD_REQUEST,
                             "a request's last item must be an array of one map: [params]");
    size_t offset = (size_t)(cursor->at - data);
    thk_cursor_next(cursor, &params);
    if (is_absent(params)) return THK_OK;
    if (params.kind != THK_MAP)
        return thk_wire_fail(error, THK_BAD_REQUEST, "the parameters must be a map, not %s",
                             thk_wire_show(params).text);
    head->params_offset = offset;
    return THK_OK;
}

thk_status thk_read_request_head(const char *data, size_t size, thk_request_head *head,
                                 thk_error *error) {
    thk_cursor cursor = {data, data + size};
    thk_value envelope;
    uint64_t type;
    *head = (thk_request_head){0};
    thk_cursor_next(&cursor, &envelope);
    if (envelope.kind == THK_ARRAY && envelope.count >= 2 && thk_cursor_next_uint(&cursor, &type)) {
        head->is_notification = type == NOTIFICATION;
        head->has_id = type == REQUEST && thk_cursor_next_uint(&cursor, &head->id);
    }
    if (head->is_notification) return THK_OK;
    if (!head->has_id || envelope.count < 3 || envelope.count > 4)
        return thk_wire_fail(error, THK_BAD_REQUEST,
                             "a message must be a msgpack-RPC request: [0, id, method, [params]]");
    thk_cursor_next(&cursor, &head->method);
    if (head->method.kind != THK_TEXT)
        return thk_wire_fail(error, THK_BAD_REQUEST, "the method must be text, not %s",
                             thk_wire_show(head->method).text);
    return envelope.count == 4 ? find_params(&cursor, data, head, error) : THK_OK;
}

thk_frame thk_request_params(thk_frame request, const thk_request_head *head) {
    static const char empty_map[] = "\x80";
    if (head->params_offset == 0) return (thk_frame){empty_map, 1, 1};
    return (thk_frame){request.data + head->params_offset, request.size - head->params_offset,
                       request.values};
}

thk_value thk_peek_param(thk_frame params, const char *name) {
    thk_cursor cursor = {params.data, params.data + params.size};
    thk_value map, key, value = thk_nil();
    thk_cursor_next(&cursor, &map);
    for (uint32_t i = 0; i < map.count; i++) {
        thk_cursor at_key = cursor;
        thk_cursor_next(&at_key, &key);
        thk_cursor_skip(&cursor);
        if (thk_is_text(key, name)) {
            thk_cursor_next(&cursor, &value);
            break;
        }
        thk_cursor_skip(&cursor);
    }
    return value;
}

static void pack_reply_head(thk_buffer *out, uint64_t id) {
    msgpack_pack_array(out, 4);
    msgpack_pack_uint8(out, REPLY);
    msgpack_pack_uint64(out, id);
}

void thk_pack_result_head(thk_buffer *out, uint64_t id) {
    pack_reply_head(out, id);
    msgpack_pack_nil(out);
}

static void pack_error_map(thk_buffer *out, const thk_error *error, thk_value details) {
    /* A message that filled its buffer may end in half a character. */
    char message[2 * sizeof error->message];
    thk_wire_escape(message, sizeof message, thk_string(error->message));
    msgpack_pack_map(out, 2 + details.count);
    pack_key(out, "code");
    pack_key(out, thk_status_code(error->status));
    pack_key(out, "message");
    pack_key(out, message);
    thk_pack_entries(out, details.as.entries, details.count);
}

void thk_pack_error(thk_buffer *out, uint64_t id, const thk_error *error, thk_value details) {
    pack_reply_head(out, id);
    pack_error_map(out, error, details);
    msgpack_pack_nil(out);
}

void thk_pack_text_error(thk_buffer *out, uint64_t id, const thk_error *error) {
    char text[2 * sizeof error->message];
    size_t size = (size_t)snprintf(text, sizeof text, "%s: ", thk_status_code(error->status));
    thk_wire_escape(text + size, sizeof text - size, thk_string(error->message));
    pack_reply_head(out, id);
    pack_key(out, text);
    msgpack_pack_nil(out);
}

static void pack_notification_head(thk_buffer *out, const char *method) {
    msgpack_pack_array(out, 3);
    msgpack_pack_uint8(out, NOTIFICATION);
    pack_key(out, method);
    msgpack_pack_array(out, 1);
}

void thk_pack_closing(thk_buffer *out, const thk_error *error) {
    pack_notification_head(out, closing_method);
    pack_error_map(out, error, thk_nil());
}

void thk_pack_durable(thk_buffer *out, thk_value world, uint64_t seq, uint64_t chain) {
    thk_entry entries[] = {thk_pair("world", world), thk_pair("seq", thk_uint(seq)),
                           thk_pair("chain", thk_uint(chain))};
    pack_notification_head(out, durable_method);
    thk_pack(out, thk_map(entries, THK_LENGTH(entries)));
}

bool thk_read_daemon_message(thk_value message, thk_daemon_message *out) {
    uint64_t type;
    if (message.kind != THK_ARRAY || message.count < 3) return false;
    const thk_value *items = message.as.items;
    if (!thk_to_uint(items[0], &type)) return false;
    if (type == REPLY && message.count == 4) {
        *out = (thk_daemon_message){THK_MESSAGE_REPLY, 0, items[2], items[3]};
        return thk_to_uint(items[1], &out->id);
    }
    *out = (thk_daemon_message){.kind = THK_MESSAGE_IGNORED};
    bool has_argument = items[2].kind == THK_ARRAY && items[2].count > 0;
    if (has_argument && thk_is_text(items[1], closing_method)) {
        out->kind = THK_MESSAGE_CLOSING;
        out->failure = items[2].as.items[0];
    } else if (has_argument && thk_is_text(items[1], durable_method)) {
        out->kind = THK_MESSAGE_DURABLE;
        out->result = items[2].as.items[0];
    }
    return type == NOTIFICATION;
}

void thk_read_error(thk_value failure, thk_error *error) {
#define STATUS(name, code) THK_##name,
    static const thk_status statuses[] = {THK_ERRORS(STATUS)};
#undef STATUS
    thk_value code = thk_get(failure, "code"), message = thk_get(failure, "message");
    error->status = THK_BAD_REQUEST;
    for (size_t i = 0; i < THK_LENGTH(statuses); i++) {
        if (thk_is_text(code, thk_status_code(statuses[i]))) error->status = statuses[i];
    }
    if (message.kind != THK_TEXT) message = thk_string("an error without a message");
    thk_wire_escape(error->message, sizeof error->message, message);
}
