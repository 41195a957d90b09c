#include "monitor/sample.h"

#include <stdlib.h>

#include <thicket/wire/codec.h>

#include "monitor/reply.h"
#include "support/connect.h"
#include "support/system.h"

static bool call_and_keep(thk_client *client, const char *method, Sample *sample, size_t slot,
                          thk_value *result) {
    thk_reply reply;
    thk_client_call(client, method, thk_nil(), &reply);
    if (!succeeded(&reply, method)) return false;
    thk_buffer *packed = &sample->packed[slot];
    thk_pack(packed, reply.result);
    thk_frame frame;
    thk_error error;
    if (thk_scan(&(thk_scanner){0}, packed->data, packed->size,
                 (thk_frame_limits){UINT32_MAX, UINT32_MAX}, &frame, &error) != THK_SCAN_COMPLETE)
        return complain("%s: the reply is too large", method);
    *result = thk_unpack(frame, &sample->arenas[slot]);
    return true;
}

int world_row_compare_names(const void *left, const void *right) {
    thk_value a = ((const WorldRow *)left)->name, b = ((const WorldRow *)right)->name;
    int order = memcmp(a.as.text, b.as.text, a.count < b.count ? a.count : b.count);
    return order ? order : (a.count > b.count) - (a.count < b.count);
}

bool sample_take(thk_client *client, Sample *sample) {
    thk_value worlds = thk_nil();
    *sample = (Sample){0};
    if (!call_and_keep(client, "stats", sample, 0, &sample->stats) ||
        !call_and_keep(client, "world.list", sample, 1, &worlds))
        return false;
    sample->world_count = worlds.kind == THK_ARRAY ? worlds.count : 0;
    sample->worlds = thk_wire_allocate_array(sample->world_count, sizeof(WorldRow));
    for (size_t i = 0; i < sample->world_count; i++) {
        thk_value summary = thk_item(worlds, i), name = thk_get(summary, "world");
        sample->worlds[i] = (WorldRow){.summary = summary,
                                       .name = name.kind == THK_TEXT ? name : thk_string(""),
                                       .ticks = number_at(summary, "ticks"),
                                       .agents = number_at(summary, "agents")};
    }
    qsort(sample->worlds, sample->world_count, sizeof(WorldRow), world_row_compare_names);
    return true;
}

void sample_free(Sample *sample) {
    for (size_t i = 0; i < COUNT_OF(sample->packed); i++) {
        thk_buffer_free(&sample->packed[i]);
        thk_buffer_free(&sample->arenas[i]);
    }
    free(sample->worlds);
}
