/* Reading a daemon's replies, in which a part that is missing or of another kind is empty. */
#ifndef THICKET_CLI_MONITOR_REPLY_H
#define THICKET_CLI_MONITOR_REPLY_H

#include <thicket/data.h>

static inline double number_of(thk_value value) {
    double number = 0;
    return thk_to_float(value, &number) ? number : 0;
}

static inline double number_at(thk_value map, const char *key) {
    return number_of(thk_get(map, key));
}

static inline thk_value list_at(thk_value map, const char *key) {
    thk_value list = thk_get(map, key);
    return list.kind == THK_ARRAY ? list : thk_array(NULL, 0);
}

static inline thk_value map_at(thk_value map, const char *key) {
    thk_value inner = thk_get(map, key);
    return inner.kind == THK_MAP ? inner : thk_map(NULL, 0);
}

#endif
