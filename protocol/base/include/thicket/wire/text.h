/* Text from the other end of a connection, and the messages that mention it. */
#ifndef THICKET_WIRE_TEXT_H
#define THICKET_WIRE_TEXT_H

#include <thicket/data.h>
#include <thicket/wire/memory.h>

static inline bool thk_wire_same_text(thk_value a, thk_value b) {
    return a.count == b.count && (a.count == 0 || memcmp(a.as.text, b.as.text, a.count) == 0);
}

bool thk_wire_is_utf8(const char *text, size_t size);

/* Writes one terminated line of valid UTF-8 into `out`: control characters and stray bytes become
 * \xNN, and what doesn't fit in `capacity` (at least 8) becomes "...". */
void thk_wire_escape(char *out, size_t capacity, thk_value text);

typedef struct {
    char text[80];
} thk_wire_phrase;

/* Describes any value briefly, for a message or a log. Examples: "quoted text", 12, an array. */
thk_wire_phrase thk_wire_show(thk_value value);

/* Fills `error` and returns `status`. */
__attribute__((format(printf, 3, 4))) thk_status thk_wire_fail(thk_error *error, thk_status status,
                                                               const char *format, ...);

#endif
