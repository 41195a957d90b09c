#include "request.h"

#include <assert.h>
#include <stdlib.h>

/* msgpack holds the size of a map of up to 15 entries in the map's first byte. */
enum { EMPTY_SMALL_MAP = 0x80, FULL_SMALL_MAP = 0x8f };

thk_request *thk_request_create(const char *method, const char *world) {
    size_t method_size = strlen(method) + 1, world_size = strlen(world) + 1;
    thk_request *request = thk_wire_allocate(sizeof *request + method_size + world_size);
    memcpy(request->method, method, method_size);
    request->world = memcpy(request->method + method_size, world, world_size);
    return request;
}

void thk_request_free(thk_request *request) {
    thk_merge_destroy(request->merge);
    thk_buffer_free(&request->params);
    thk_buffer_free(&request->merged_tags);
    thk_buffer_free(&request->reply);
    free(request);
}

/* A tick has fewer than 15 parameters, so its map grows in place and nothing is copied. */
static void add_param(thk_buffer *map, const char *name, uint64_t number) {
    unsigned char *header = (unsigned char *)map->data;
    assert(*header >= EMPTY_SMALL_MAP && *header < FULL_SMALL_MAP);
    ++*header;
    thk_entry entry = thk_pair(name, thk_uint(number));
    thk_pack_entries(map, &entry, 1);
}

void thk_request_number(thk_request *tick, uint64_t seq, uint64_t last_ticket) {
    if (last_ticket) add_param(&tick->params, "last_ticket", last_ticket);
    add_param(&tick->params, "seq", seq);
    tick->seq = seq;
    tick->is_numbered = true;
}

/* A merge starts only when a second tick arrives, because keeping a single tick packed is cheaper.
 */
static bool start_merge(thk_request *tick) {
    thk_buffer arena = {0};
    thk_frame frame;
    thk_params params = {0};
    thk_error error;
    thk_frame_limits unlimited = {UINT32_MAX, UINT32_MAX};
    thk_merge *merge = thk_merge_create();
    bool started = thk_scan(&(thk_scanner){0}, tick->params.data, tick->params.size, unlimited,
                            &frame, &error) == THK_SCAN_COMPLETE &&
                   thk_read_params(thk_world_tick_params, tick->method, thk_unpack(frame, &arena),
                                   &params, &error) == THK_OK &&
                   thk_merge_add(merge, &params.tick);
    thk_buffer_free(&arena);
    if (!started) {
        thk_merge_destroy(merge);
        return false;
    }
    tick->merge = merge;
    return true;
}

bool thk_request_merge(thk_request *tick, const thk_tick_input *input) {
    bool is_alone = !tick->merge;
    if (is_alone && !start_merge(tick)) return false;
    bool merged = thk_merge_add(tick->merge, input);
    if (is_alone && merged) thk_buffer_free(&tick->params);
    if (is_alone && !merged) {
        thk_merge_destroy(tick->merge);
        tick->merge = NULL;
    }
    return merged;
}
