#include "samples.h"

#include <stdlib.h>

const thk_frame_limits roomy_limits = {.bytes = 1 << 24, .values = 1 << 20};

Sampler sampler_create(unsigned seed) {
    return (Sampler){.state = {0x330e, (unsigned short)seed, (unsigned short)(seed * 40503u)}};
}

void sampler_free(Sampler *sampler) {
    void **blocks = (void **)sampler->blocks.data;
    for (size_t i = 0; i < sampler->blocks.size / sizeof *blocks; i++) free(blocks[i]);
    thk_buffer_free(&sampler->blocks);
}

void *sample_memory(Sampler *sampler, size_t size) {
    void *block = thk_wire_allocate(size + 1);
    thk_buffer_append(&sampler->blocks, &block, sizeof block);
    return block;
}

uint32_t sample_below(Sampler *sampler, uint32_t bound) {
    return (uint32_t)(erand48(sampler->state) * bound);
}

uint64_t sample_number(Sampler *sampler, uint32_t most_bits) {
    uint64_t high = (uint32_t)jrand48(sampler->state), low = (uint32_t)jrand48(sampler->state);
    return (high << 32 | low) >> (63 - sample_below(sampler, most_bits));
}

/* Mostly short, and now and then long enough for a 16-bit or 32-bit header. */
static size_t sample_length(Sampler *sampler) {
    return sample_number(sampler, sample_below(sampler, 20) == 0 ? 17 : 6);
}

static const char *sample_bytes(Sampler *sampler, size_t size, uint32_t bound) {
    char *bytes = sample_memory(sampler, size);
    for (size_t i = 0; i < size; i++) bytes[i] = (char)sample_below(sampler, bound);
    return bytes;
}

static thk_value sample_container(Sampler *sampler, thk_kind kind, int depth) {
    size_t count = sample_number(sampler, 5), values = kind == THK_MAP ? 2 * count : count;
    thk_value *items = sample_memory(sampler, values * sizeof *items);
    for (size_t i = 0; i < values; i++) items[i] = sample_value(sampler, depth - 1);
    return thk_counted(kind, items, count);
}

thk_value sample_value(Sampler *sampler, int depth) {
    thk_kind kind = sample_below(sampler, THK_OPAQUE + 1);
    size_t length = sample_length(sampler);
    switch (kind) {
    case THK_NIL: break;
    case THK_BOOL: return thk_bool(length % 2);
    case THK_UINT: return thk_uint(sample_number(sampler, 64));
    case THK_INT: return thk_int(-1 - (int64_t)sample_number(sampler, 63));
    case THK_FLOAT: return thk_float((erand48(sampler->state) - 0.5) * 1e9);
    case THK_TEXT: return thk_text(sample_bytes(sampler, length, length % 2 ? 128 : 256), length);
    case THK_ARRAY:
    case THK_MAP: return depth > 0 ? sample_container(sampler, kind, depth) : thk_nil();
    case THK_PACKED: {
        thk_element element = THK_U8 + sample_below(sampler, THK_F64);
        size_t size = length * thk_element_size(element);
        return thk_packed(element, sample_bytes(sampler, size, 256), length);
    }
    case THK_OPAQUE: {
        thk_value value = thk_counted(THK_OPAQUE, sample_bytes(sampler, length, 256), length);
        value.element = THK_F64 + 1 + sample_below(sampler, 200);
        return value;
    }
    }
    return thk_nil();
}

thk_frame scan_whole(const thk_buffer *packed) {
    thk_frame frame = {0};
    thk_error error;
    assert_int_equal(
        thk_scan(&(thk_scanner){0}, packed->data, packed->size, roomy_limits, &frame, &error),
        THK_SCAN_COMPLETE);
    assert_int_equal(frame.size, packed->size);
    return frame;
}

void assert_same_value(thk_value actual, thk_value expected) {
    assert_int_equal(actual.kind, expected.kind);
    assert_int_equal(actual.element, expected.element);
    assert_int_equal(actual.count, expected.count);
    size_t count = expected.count;
    if (expected.kind == THK_ARRAY || expected.kind == THK_MAP) {
        for (size_t i = 0; i < (expected.kind == THK_MAP ? 2 * count : count); i++)
            assert_same_value(actual.as.items[i], expected.as.items[i]);
    } else if (expected.kind >= THK_TEXT) {
        size_t width = expected.kind == THK_PACKED ? thk_element_size(expected.element) : 1;
        assert_memory_equal(actual.as.packed, expected.as.packed, count * width);
    } else {
        assert_int_equal(actual.as.uint, expected.as.uint);
    }
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);
}
