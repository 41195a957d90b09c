/* Finds where a message ends, without allocating. The unpacker trusts the sizes that headers
 * declare, so it must get only messages that this scan has found complete and within their limits.
 */
#ifndef THICKET_WIRE_FRAME_H
#define THICKET_WIRE_FRAME_H

#include <thicket/data.h>

/* How deeply arrays and maps may be nested. This is the limit of msgpack-c. */
enum { THK_MAX_DEPTH = 32 };

typedef struct {
    uint32_t bytes;
    uint32_t values; /* each key and each container counts; a typed array is one */
} thk_frame_limits;

/* One complete message, borrowed. */
typedef struct {
    const char *data;
    size_t size;
    size_t values;
} thk_frame;

/* A zeroed scanner is at the start of a message. */
typedef struct {
    size_t offset;   /* of the next header; may be beyond the bytes that have arrived */
    size_t declared; /* values that containers have declared so far */
    uint32_t depth;
    uint32_t remaining[THK_MAX_DEPTH + 1]; /* the values left at each depth */
} thk_scanner;

typedef enum { THK_SCAN_PARTIAL, THK_SCAN_COMPLETE, THK_SCAN_REFUSED } thk_scan_result;

/* `data` holds what has arrived, from the start of the message. After PARTIAL, call again with
 * more; no byte is scanned twice. COMPLETE fills `frame` and readies the scanner for the next
 * message. REFUSED fills `error`, and nothing more in the stream can be understood. */
thk_scan_result thk_scan(thk_scanner *scanner, const char *data, size_t size,
                         thk_frame_limits limits, thk_frame *frame, thk_error *error);

/* Walks through the first levels of a message without unpacking the rest. */
typedef struct {
    const char *at, *end;
} thk_cursor;

/* Reads a scalar, or steps into an array or map and gives only its kind and count. False, with
 * nil, if the bytes run out. */
bool thk_cursor_next(thk_cursor *cursor, thk_value *value);

/* Like thk_cursor_next, but these also return false for a value of another kind. */
bool thk_cursor_next_uint(thk_cursor *cursor, uint64_t *number);
bool thk_cursor_next_text(thk_cursor *cursor, thk_value *text);

/* Steps over one whole value. False if the bytes run out. */
bool thk_cursor_skip(thk_cursor *cursor);

#endif
