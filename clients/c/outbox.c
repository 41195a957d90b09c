#include "outbox.h"

#include <assert.h>
#include <stdlib.h>
#include <thicket/wire/hash_map.h>
#include <thicket/wire/rpc.h>
#include <utlist.h>

/* A world's requests. Only one that changes the world is out at a time, so its stored reply is
 * always the daemon's newest, and a resend cannot fall behind a later change. */
struct thk_line {
    thk_request *waiting;
    thk_request *newest; /* the latest that was added, until it is released */
    bool is_held;
    size_t requests;     /* all that point here */
    uint64_t next_seq;   /* 0 while unknown */
    uint64_t chosen_seq; /* for the next tick that is added; 0 if none */
    UT_hash_handle hh;
    char name[];
};

/* No world gets this far, so the daemon refuses it, and says which number it expects. */
static const uint64_t probing_seq = INT64_MAX;

typedef struct {
    const char *name;
    bool changes_world, is_barrier, is_repeatable;
} Traits;

/* A barrier concerns worlds that it doesn't name. */
static Traits traits_of(const char *method) {
    static const Traits known[] = {
        {"world.tick", true, false, false},    {"world.create", true, false, true},
        {"world.restore", true, false, true},  {"world.drop", true, false, true},
        {"brain.load", false, true, true},     {"brain.drop", false, true, true},
        {"agent.inspect", false, false, true}, {"plan", false, false, true},
        {"world.save", false, false, true},    {"world.list", false, false, true},
        {"brain.list", false, false, true},    {"stats", false, false, true},
        {"world.history", false, false, true}, {"hello", false, false, true}};
    for (size_t i = 0; i < THK_LENGTH(known); i++) {
        if (strcmp(known[i].name, method) == 0) return known[i];
    }
    return (Traits){method, true, false, false};
}

/* ---- Requests and lines ---- */

static thk_line *find_line(thk_outbox *outbox, thk_value name) {
    thk_line *line;
    HASH_FIND(hh, outbox->lines, name.as.text, name.count, line);
    if (line) return line;
    line = thk_wire_allocate(sizeof *line + name.count + 1);
    memcpy(line->name, name.as.text, name.count);
    HASH_ADD_KEYPTR(hh, outbox->lines, line->name, name.count, line);
    return line;
}

/* `line` may be NULL. */
static thk_request *create_request(thk_outbox *outbox, const char *method, thk_line *line) {
    const char *world = line ? line->name : "";
    size_t method_size = strlen(method) + 1, world_size = strlen(world) + 1;
    thk_request *request = thk_wire_allocate(sizeof *request + method_size + world_size);
    memcpy(request->method, method, method_size);
    request->world = memcpy(request->method + method_size, world, world_size);
    Traits traits = traits_of(method);
    request->line = line;
    request->holds_line = line && traits.changes_world;
    request->is_barrier = !line && traits.is_barrier;
    request->is_repeatable = traits.is_repeatable;
    request->barriers_before = outbox->barriers;
    request->params = outbox->spare;
    outbox->spare = (thk_buffer){0};
    if (line) line->requests++;
    return request;
}

void thk_request_free(thk_request *request) {
    thk_merge_destroy(request->merge);
    thk_buffer_free(&request->params);
    thk_buffer_free(&request->merged_tags);
    thk_buffer_free(&request->reply);
    free(request);
}

static void charge(thk_outbox *outbox, thk_request *request) {
    outbox->bytes -= request->charged;
    request->charged = sizeof *request + request->params.size + request->merged_tags.size +
                       (request->merge ? thk_merge_bytes(request->merge) : 0);
    outbox->bytes += request->charged;
}

static thk_params tick_head(const thk_outbox *outbox, const thk_line *line) {
    return (thk_params){.world = thk_string(line->name), .columns = outbox->columns};
}

/* ---- Releasing ---- */

static void release(thk_outbox *outbox, thk_request *request) {
    assert(request->line || !(request->merge || request->holds_line));
    if (request->merge) {
        thk_merge_pack(request->merge, tick_head(outbox, request->line), &request->params);
        thk_merge_destroy(request->merge);
        request->merge = NULL;
    }
    charge(outbox, request);
    if (request->holds_line) request->line->is_held = true;
    request->id = ++outbox->last_id;
    DL_APPEND(outbox->released, request);
    if (!outbox->unwritten) outbox->unwritten = request;
}

static void release_probe(thk_outbox *outbox, thk_line *line) {
    thk_request *probe = create_request(outbox, "world.tick", line);
    thk_params params = tick_head(outbox, line);
    thk_pack_params(&probe->params, thk_world_tick_params, &params);
    probe->seq = probing_seq;
    probe->is_probe = probe->is_repeatable = true;
    release(outbox, probe);
}

static thk_request *take_first(thk_outbox *outbox, thk_line *line) {
    thk_request *request = line->waiting;
    DL_DELETE(line->waiting, request);
    outbox->waiting--;
    if (line->newest == request) line->newest = NULL;
    return request;
}

static void advance_line(thk_outbox *outbox, thk_line *line) {
    while (line->waiting && !line->is_held) {
        thk_request *first = line->waiting;
        if (first->is_tick && !first->seq) first->seq = line->next_seq;
        if (first->is_tick && !first->seq) release_probe(outbox, line);
        else release(outbox, take_first(outbox, line));
    }
}

static void open_gate(thk_outbox *outbox) {
    while (outbox->gated && !(outbox->gated->is_barrier && outbox->waiting > 0)) {
        thk_request *request = outbox->gated;
        DL_DELETE(outbox->gated, request);
        if (!request->line) {
            release(outbox, request);
            continue;
        }
        DL_APPEND(request->line->waiting, request);
        outbox->waiting++;
        advance_line(outbox, request->line);
    }
}

static thk_request *enqueue(thk_outbox *outbox, thk_request *request) {
    charge(outbox, request);
    outbox->barriers += request->is_barrier;
    if (request->line) request->line->newest = request;
    DL_APPEND(outbox->gated, request);
    open_gate(outbox);
    return request;
}

/* ---- Adding ---- */

thk_request *thk_outbox_add(thk_outbox *outbox, const char *method, const thk_param *table,
                            const void *params, void *tag) {
    thk_value given = table ? thk_nil() : *(const thk_value *)params;
    thk_value world = table ? ((const thk_params *)params)->world : thk_get(given, "world");
    bool names_world = world.kind == THK_TEXT && world.count > 0;
    thk_request *request =
        create_request(outbox, method, names_world ? find_line(outbox, world) : NULL);
    request->tag = tag;
    request->is_repeatable |= thk_get(given, "seq").kind != THK_NIL;
    if (table) thk_pack_params(&request->params, table, params);
    else thk_pack(&request->params, given);
    return enqueue(outbox, request);
}

/* A tick that waits alone stays as it was packed, which is cheaper. */
static bool start_merge(thk_request *request) {
    thk_buffer arena = {0};
    thk_frame frame;
    thk_params params = {0};
    thk_error error;
    thk_frame_limits unlimited = {UINT32_MAX, UINT32_MAX};
    thk_merge *merge = thk_merge_create();
    bool started = thk_scan(&(thk_scanner){0}, request->params.data, request->params.size,
                            unlimited, &frame, &error) == THK_SCAN_COMPLETE &&
                   thk_read_params(thk_world_tick_params, request->method,
                                   thk_unpack(frame, &arena), &params, &error) == THK_OK &&
                   thk_merge_add(merge, &params.tick);
    thk_buffer_free(&arena);
    if (!started) {
        thk_merge_destroy(merge);
        return false;
    }
    request->merge = merge;
    return true;
}

static bool merge_into(thk_outbox *outbox, thk_request *request, const thk_tick_input *input) {
    if (!outbox->merges || !request || !request->is_tick ||
        request->barriers_before != outbox->barriers)
        return false;
    bool is_alone = !request->merge;
    if (is_alone && !start_merge(request)) return false;
    bool merged = thk_merge_add(request->merge, input);
    if (is_alone && merged) thk_buffer_free(&request->params);
    if (is_alone && !merged) {
        thk_merge_destroy(request->merge);
        request->merge = NULL;
    }
    return merged;
}

thk_request *thk_outbox_add_tick(thk_outbox *outbox, const char *world, const thk_tick_input *input,
                                 void *tag, bool is_awaited) {
    thk_line *line = find_line(outbox, thk_string(world));
    thk_request *request = line->newest;
    if (!is_awaited && !line->chosen_seq && merge_into(outbox, request, input)) {
        thk_buffer_append(&request->merged_tags, &request->tag, sizeof request->tag);
        request->tag = tag;
        charge(outbox, request);
        return request;
    }
    request = create_request(outbox, "world.tick", line);
    request->tag = tag;
    request->is_tick = request->is_repeatable = true;
    request->seq = line->chosen_seq;
    line->chosen_seq = 0;
    thk_params params = tick_head(outbox, line);
    params.tick = *input;
    thk_pack_params(&request->params, thk_world_tick_params, &params);
    return enqueue(outbox, request);
}

void thk_outbox_set_seq(thk_outbox *outbox, const char *world, uint64_t seq) {
    find_line(outbox, thk_string(world))->chosen_seq = seq;
}

/* ---- Writing ---- */

static void pack_request(const thk_request *request, thk_buffer *out) {
    thk_pack_request_head(out, request->id, request->method);
    if (!request->seq) {
        thk_buffer_append(out, request->params.data, request->params.size);
        return;
    }
    thk_entry seq = thk_pair("seq", thk_uint(request->seq));
    thk_pack_longer_map(out, &request->params, 1);
    thk_pack_entries(out, &seq, 1);
}

void thk_outbox_write(thk_outbox *outbox, thk_buffer *out) {
    for (thk_request *request = outbox->unwritten; request; request = request->next) {
        size_t start = out->size;
        pack_request(request, out);
        request->size = out->size - start;
        request->was_resent = request->was_written;
        request->was_written = true;
    }
    outbox->unwritten = NULL;
}

/* ---- Concluding ---- */

thk_request *thk_outbox_find(const thk_outbox *outbox, uint64_t id) {
    thk_request *request;
    DL_SEARCH_SCALAR(outbox->released, request, id, id);
    return request;
}

/* For one that is on no list. */
static void give_up(thk_outbox *outbox, thk_request *request) {
    outbox->bytes -= request->charged;
    if (request->params.capacity > outbox->spare.capacity) {
        thk_buffer_free(&outbox->spare);
        outbox->spare = (thk_buffer){request->params.data, 0, request->params.capacity};
        request->params = (thk_buffer){0};
    }
    thk_line *line = request->line;
    if (!line) return;
    request->line = NULL;
    advance_line(outbox, line);
    open_gate(outbox);
    if (--line->requests > 0 || line->next_seq || line->chosen_seq) return;
    HASH_DEL(outbox->lines, line);
    free(line);
}

/* `next_seq` is 0 unless the request has shown what it is. */
static void take_back(thk_outbox *outbox, thk_request *request, uint64_t next_seq) {
    if (outbox->unwritten == request) outbox->unwritten = request->next;
    DL_DELETE(outbox->released, request);
    if (!request->holds_line) return;
    request->line->is_held = false;
    request->line->next_seq = next_seq;
}

static uint64_t next_seq_after(const thk_request *request, thk_value failure) {
    uint64_t expected = 0;
    if (request->is_probe) thk_to_uint(thk_get(failure, "expected"), &expected);
    else if (failure.kind != THK_NIL) return 0;
    else if (request->is_tick) return request->seq + 1;
    else if (strcmp(request->method, "world.create") == 0) return 1;
    return expected;
}

thk_request *thk_outbox_settle(thk_outbox *outbox, thk_request *request, thk_value failure) {
    uint64_t next_seq = next_seq_after(request, failure);
    take_back(outbox, request, next_seq);
    if (!request->is_probe) {
        give_up(outbox, request);
        return request;
    }
    /* Whatever else is wrong with the probe is wrong with the tick that waits for it. */
    thk_request *tick = next_seq ? NULL : take_first(outbox, request->line);
    give_up(outbox, request);
    thk_request_free(request);
    if (tick) give_up(outbox, tick);
    return tick;
}

thk_request *thk_outbox_rewind(thk_outbox *outbox) {
    thk_request *lost = NULL, *request, *following;
    DL_FOREACH_SAFE(outbox->released, request, following) {
        if (request->is_repeatable || !request->was_written) continue;
        take_back(outbox, request, 0);
        give_up(outbox, request);
        DL_APPEND(lost, request);
    }
    outbox->unwritten = outbox->released;
    return lost;
}

thk_request *thk_outbox_drain(thk_outbox *outbox) {
    thk_request *all = NULL, *request, *following;
    DL_FOREACH_SAFE(outbox->released, request, following) {
        if (request->is_probe) thk_request_free(request);
        else DL_APPEND(all, request);
    }
    thk_line *line = outbox->lines;
    HASH_CLEAR(hh, outbox->lines);
    while (line) {
        thk_line *next_line = line->hh.next;
        DL_CONCAT(all, line->waiting);
        free(line);
        line = next_line;
    }
    DL_CONCAT(all, outbox->gated);
    thk_buffer_free(&outbox->spare);
    *outbox = (thk_outbox){0};
    return all;
}
