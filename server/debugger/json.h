/* The engine's values, as JSON that JavaScript reads without loss. */
#ifndef THICKETD_DEBUGGER_JSON_H
#define THICKETD_DEBUGGER_JSON_H

#include <jansson.h>
#include <thicket/wire/buffer.h>
#include <thicket/wire/text.h>

/* An integer beyond 2^53 becomes a string of its digits, and stray bytes in text become \xNN. */
json_t *json_of(thk_value value);

static inline json_t *json_of_count(uint64_t count) { return json_of(thk_uint(count)); }

/* A typed array's bytes in base64. That is ten times as fast as a JSON array, for the daemon and
 * the page. */
json_t *json_of_column(thk_value column);

/* Takes `json`. */
void json_write(json_t *json, thk_buffer *out);

#endif
