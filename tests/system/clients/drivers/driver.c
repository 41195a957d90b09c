/* Plays scenarios through the C client; scenarios/README.md describes the conversation. */
#include <stdio.h>
#include <stdlib.h>
#include <thicket/client.h>
#include <thicket/wire/codec.h>

enum { MAX_REQUESTS = 64, TEXT_BYTES = 1024 };

typedef struct {
    thk_buffer heard, arena; /* what the latest message points into */
    thk_buffer results[MAX_REQUESTS], log;
    size_t log_lines;
} Driver;

static void record(void *context, const char *line) {
    Driver *driver = context;
    thk_pack(&driver->log, thk_string(line));
    driver->log_lines++;
}

/* Nil at the end. */
static thk_value hear(Driver *driver) {
    driver->heard.size = 0;
    char digits[3] = {0};
    while (fread(digits, 1, 1, stdin) && digits[0] != '\n' && fread(digits + 1, 1, 1, stdin))
        thk_buffer_append(&driver->heard, &(char){(char)strtol(digits, NULL, 16)}, 1);
    thk_frame frame;
    if (driver->heard.size == 0 ||
        thk_scan(&(thk_scanner){0}, driver->heard.data, driver->heard.size,
                 (thk_frame_limits){UINT32_MAX, UINT32_MAX}, &frame,
                 &(thk_error){0}) != THK_SCAN_COMPLETE)
        return thk_nil();
    return thk_unpack(frame, &driver->arena);
}

static void move_to(thk_buffer *out, thk_buffer *part) {
    if (part->size) thk_buffer_append(out, part->data, part->size);
    thk_buffer_free(part);
}

static void begin_list(thk_buffer *out, const char *key, size_t count) {
    thk_pack(out, thk_string(key));
    thk_pack_array(out, count);
}

static void say(Driver *driver, size_t count) {
    thk_buffer out = {0};
    thk_pack_map(&out, 2);
    begin_list(&out, "results", count);
    for (size_t i = 0; i < count; i++) move_to(&out, &driver->results[i]);
    begin_list(&out, "log", driver->log_lines);
    move_to(&out, &driver->log);
    driver->log_lines = 0;
    for (size_t i = 0; i < out.size; i++) printf("%02x", (unsigned char)out.data[i]);
    putchar('\n');
    fflush(stdout);
    thk_buffer_free(&out);
}

static void describe_error(thk_buffer *out, const thk_error *error, thk_value details) {
    thk_entry entries[] = {thk_pair("error", thk_string(thk_status_code(error->status))),
                           thk_pair("message", thk_string(error->message)),
                           thk_pair("diagnostics", thk_get(details, "diagnostics")),
                           thk_pair("expected", thk_get(details, "expected"))};
    thk_pack(out, thk_map(entries, 4));
}

static void describe_pair(thk_buffer *out, thk_value first, thk_value second) {
    thk_pack(out, thk_array((thk_value[]){first, second}, 2));
}

static void describe_commands(thk_buffer *out, const char *key, const thk_starts *commands,
                              const thk_action *actions) {
    const thk_value *argument = commands->arguments;
    begin_list(out, key, commands->count);
    for (size_t i = 0; i < commands->count; i++) {
        const thk_action *action = &actions[commands->action[i]];
        thk_pack_array(out, 4);
        thk_pack(out, thk_uint(commands->agent[i]));
        thk_pack(out, commands->ticket[i] ? thk_uint(commands->ticket[i]) : thk_nil());
        thk_pack(out, action->name);
        thk_pack_map(out, action->parameter_count);
        for (uint32_t k = 0; k < action->parameter_count; k++)
            thk_pack_entries(out, &(thk_entry){action->parameters[k], *argument++}, 1);
    }
}

static void describe_tick(thk_buffer *out, uint64_t seq, const thk_tick_output *tick) {
    thk_entry entries[] = {
        thk_pair("seq", thk_uint(seq)),
        thk_pair("claims", tick->claims.kind == THK_NIL ? thk_array(NULL, 0) : tick->claims)};
    thk_pack_map(out, 7);
    thk_pack_entries(out, entries, 2);
    begin_list(out, "cancel", tick->cancel.count);
    for (size_t i = 0; i < tick->cancel.count; i++)
        describe_pair(out, thk_uint(tick->cancel.agent[i]), thk_uint(tick->cancel.ticket[i]));
    describe_commands(out, "start", &tick->start, tick->actions);
    describe_commands(out, "amend", &tick->amend, tick->actions);
    begin_list(out, "rejected", tick->rejected_count);
    for (size_t i = 0; i < tick->rejected_count; i++)
        describe_pair(out, tick->rejected[i].id, tick->rejected[i].field);
    begin_list(out, "errors", tick->error_count);
    for (size_t i = 0; i < tick->error_count; i++) thk_pack(out, thk_uint(tick->errors[i].agent));
}

static const char *terminated(thk_value text, char room[TEXT_BYTES]) {
    if (text.kind != THK_TEXT) return NULL;
    snprintf(room, TEXT_BYTES, "%.*s", (int)text.count, text.as.text);
    return room;
}

static thk_status send_request(thk_client *client, thk_value request, void *tag, thk_error *error) {
    char room[TEXT_BYTES];
    thk_value method = request.as.items[0], params = request.as.items[1];
    if (!thk_is_text(method, "world.tick"))
        return thk_client_send(client, terminated(method, room), params, tag, error);
    thk_tick_input input = {.full = thk_get(params, "full").as.boolean,
                            .resync = thk_get(params, "resync").as.boolean,
                            .succeeded = thk_get(params, "succeeded"),
                            .failed = thk_get(params, "failed"),
                            .remove = thk_get(params, "remove"),
                            .update = thk_get(params, "update"),
                            .globals = thk_get(params, "globals"),
                            .signals = thk_get(params, "signals"),
                            .claims = thk_get(params, "claims")};
    thk_to_float(thk_get(params, "dt"), &input.dt);
    const char *world = terminated(thk_get(params, "world"), room);
    uint64_t last_ticket;
    if (thk_to_uint(thk_get(params, "last_ticket"), &last_ticket))
        thk_client_set_last_ticket(client, world, last_ticket);
    return thk_client_send_tick(client, world, &input, tag, error);
}

static void play(Driver *driver, thk_client *client, thk_value requests) {
    if (requests.count > MAX_REQUESTS) abort();
    for (size_t i = 0; i < requests.count; i++) {
        thk_error error;
        if (send_request(client, requests.as.items[i], &driver->results[i], &error) != THK_OK)
            describe_error(&driver->results[i], &error, thk_nil());
    }
    thk_reply reply;
    while (thk_client_wait(client, -1, &reply)) {
        if (reply.error.status != THK_OK) describe_error(reply.tag, &reply.error, reply.details);
        else if (reply.seq) describe_tick(reply.tag, reply.seq, &reply.tick);
        else thk_pack(reply.tag, reply.result);
    }
    say(driver, requests.count);
}

static thk_client *connect_as_told(Driver *driver) {
    char room[4][TEXT_BYTES];
    thk_value options = hear(driver);
    thk_client_def def = thk_client_def_default();
    def.address = terminated(thk_get(options, "address"), room[0]);
    def.token = terminated(thk_get(options, "token"), room[1]);
    def.token_file = terminated(thk_get(options, "token_file"), room[2]);
    def.ca_file = terminated(thk_get(options, "ca_file"), room[3]);
    def.reconnect = thk_get(options, "reconnect").as.boolean;
    def.timeout_ms = (int)thk_get(options, "timeout_ms").as.uint;
    def.row_replies = thk_is_text(thk_get(options, "reply"), "rows");
    def.merge_backlog = false;
    def.log = record;
    def.log_context = driver;
    thk_error error;
    thk_client *client = thk_client_connect(&def, &error);
    if (client) thk_pack_map(&driver->results[0], 0);
    else describe_error(&driver->results[0], &error, thk_nil());
    say(driver, 1);
    return client;
}

int main(void) {
    Driver driver = {0};
    thk_client *client = connect_as_told(&driver);
    for (thk_value requests; client && (requests = hear(&driver)).kind == THK_ARRAY;)
        play(&driver, client, requests);
    thk_client_close(client);
    thk_buffer_free(&driver.heard);
    thk_buffer_free(&driver.arena);
    thk_buffer_free(&driver.log);
    return 0;
}
