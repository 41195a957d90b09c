#include <thicket/wire/frame.h>

#include <thicket/wire/codec.h>
#include <thicket/wire/text.h>

enum { NEVER_USED = 0xc1 };

typedef struct {
    uint64_t size;      /* with the payload, but without a container's contents */
    uint64_t children;  /* values inside: two per entry of a map */
    thk_kind container; /* THK_ARRAY, THK_MAP, or THK_NIL for a scalar */
} Header;

/* The formats whose first byte is 0xc0 to 0xdf. */
typedef struct {
    uint8_t fixed_size, length_size, container;
} Format;

/* clang-format off */
static const Format formats[32] = {
    /* nil */        {1, 0, 0},
    /* never used */ {0, 0, 0},
    /* bool */       {1, 0, 0}, {1, 0, 0},
    /* bin */        {2, 1, 0}, {3, 2, 0}, {5, 4, 0},
    /* ext */        {3, 1, 0}, {4, 2, 0}, {6, 4, 0},
    /* float */      {5, 0, 0}, {9, 0, 0},
    /* uint */       {2, 0, 0}, {3, 0, 0}, {5, 0, 0}, {9, 0, 0},
    /* int */        {2, 0, 0}, {3, 0, 0}, {5, 0, 0}, {9, 0, 0},
    /* fixext */     {3, 0, 0}, {4, 0, 0}, {6, 0, 0}, {10, 0, 0}, {18, 0, 0},
    /* str */        {2, 1, 0}, {3, 2, 0}, {5, 4, 0},
    /* array */      {3, 2, THK_ARRAY}, {5, 4, THK_ARRAY},
    /* map */        {3, 2, THK_MAP}, {5, 4, THK_MAP},
};
/* clang-format on */

/* `available` is at least 1. The size is 0 if the header is cut short, or is NEVER_USED. */
static inline Header read_header(const uint8_t *at, size_t available) {
    uint8_t first = at[0];
    if (first < 0x80 || first >= 0xe0) return (Header){.size = 1};
    if (first < 0x90) return (Header){1, 2 * (uint64_t)(first & 0x0f), THK_MAP};
    if (first < 0xa0) return (Header){1, first & 0x0f, THK_ARRAY};
    if (first < 0xc0) return (Header){.size = 1 + (first & 0x1f)};

    Format format = formats[first - 0xc0];
    if (format.length_size == 0) return (Header){.size = format.fixed_size};
    if (available <= format.length_size) return (Header){0};
    uint64_t length = 0;
    for (size_t i = 1; i <= format.length_size; i++) length = length << 8 | at[i];
    if (format.container == THK_NIL) return (Header){.size = format.fixed_size + length};
    return (Header){format.fixed_size, format.container == THK_MAP ? 2 * length : length,
                    format.container};
}

static thk_scan_result refuse(thk_error *error, const char *limit, uint32_t most) {
    thk_wire_fail(error, THK_LIMIT, "the message exceeds the limit %s (%u)", limit, most);
    return THK_SCAN_REFUSED;
}

thk_scan_result thk_scan(thk_scanner *scanner, const char *data, size_t size,
                         thk_frame_limits limits, thk_frame *frame, thk_error *error) {
    const uint8_t *bytes = (const uint8_t *)data;
    uint64_t offset = scanner->offset, declared = scanner->declared;
    uint32_t depth = scanner->depth, remaining = offset == 0 ? 1 : scanner->remaining[depth];

    while (remaining > 0 && offset < size) {
        Header header = read_header(bytes + offset, size - offset);
        if (header.size == 0) {
            if (bytes[offset] != NEVER_USED) break;
            thk_wire_fail(error, THK_BAD_REQUEST, "byte %zu of the message is not msgpack",
                          (size_t)offset);
            return THK_SCAN_REFUSED;
        }
        offset += header.size;
        remaining--;
        if (header.container != THK_NIL) {
            declared += header.children;
            if (declared >= limits.values) return refuse(error, "message_values", limits.values);
            if (depth == THK_MAX_DEPTH) return refuse(error, "message_depth", THK_MAX_DEPTH);
            scanner->remaining[depth++] = remaining;
            remaining = (uint32_t)header.children;
        }
        while (remaining == 0 && depth > 0) remaining = scanner->remaining[--depth];
    }

    /* Each remaining value needs at least a byte. */
    if (offset + remaining > limits.bytes) return refuse(error, "message_bytes", limits.bytes);
    if (remaining == 0 && offset <= size) {
        *frame = (thk_frame){data, offset, declared + 1};
        offset = declared = 0;
    }
    scanner->offset = offset;
    scanner->declared = declared;
    scanner->depth = depth;
    scanner->remaining[depth] = remaining;
    return offset == 0 && remaining == 0 ? THK_SCAN_COMPLETE : THK_SCAN_PARTIAL;
}

static bool skip_header(thk_cursor *cursor, Header *header) {
    size_t available = (size_t)(cursor->end - cursor->at);
    if (available == 0) return false;
    *header = read_header((const uint8_t *)cursor->at, available);
    if (header->size == 0 || header->size > available) return false;
    cursor->at += header->size;
    return true;
}

bool thk_cursor_next(thk_cursor *cursor, thk_value *value) {
    const char *start = cursor->at;
    Header header;
    *value = thk_nil();
    if (!skip_header(cursor, &header)) return false;
    /* Most values in a request's head are small numbers and short texts. */
    uint8_t first = (uint8_t)*start;
    if (first < 0x80) {
        *value = thk_uint(first);
    } else if (first >= 0xa0 && first < 0xc0) {
        *value = thk_text(start + 1, header.size - 1);
    } else if (header.container == THK_NIL) {
        *value = thk_unpack((thk_frame){start, header.size, 1}, NULL);
    } else {
        uint64_t count = header.container == THK_MAP ? header.children / 2 : header.children;
        *value = thk_counted(header.container, NULL, count);
    }
    return true;
}

bool thk_cursor_next_uint(thk_cursor *cursor, uint64_t *number) {
    thk_value value;
    return thk_cursor_next(cursor, &value) && thk_to_uint(value, number);
}

bool thk_cursor_next_text(thk_cursor *cursor, thk_value *text) {
    return thk_cursor_next(cursor, text) && text->kind == THK_TEXT;
}

bool thk_cursor_skip(thk_cursor *cursor) {
    for (uint64_t remaining = 1; remaining > 0; remaining--) {
        Header header;
        if (!skip_header(cursor, &header)) return false;
        remaining += header.children;
    }
    return true;
}
