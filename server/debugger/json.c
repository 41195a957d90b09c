#include "debugger/json.h"

#include <openssl/evp.h>

#define MOST_EXACT (INT64_C(1) << 53)

static json_t *json_of_text(thk_value text) {
    json_t *json = json_stringn(text.count ? text.as.text : "", text.count);
    if (json) return json;
    size_t capacity = 4 * (size_t)text.count + 8;
    char *escaped = thk_wire_allocate(capacity);
    thk_wire_escape(escaped, capacity, text);
    json = json_string(escaped);
    free(escaped);
    return json;
}

static json_t *json_of_list(thk_value list) {
    json_t *json = json_array();
    for (uint32_t i = 0; i < list.count; i++)
        json_array_append_new(json, json_of(thk_item(list, i)));
    return json;
}

static json_t *json_of_map(thk_value map) {
    json_t *json = json_object();
    for (uint32_t i = 0; i < map.count; i++) {
        thk_value key = map.as.entries[i].key;
        json_t *name = key.kind == THK_TEXT ? json_of(key) : json_string(thk_wire_show(key).text);
        json_object_setn_new(json, json_string_value(name), json_string_length(name),
                             json_of(map.as.entries[i].value));
        json_decref(name);
    }
    return json;
}

json_t *json_of(thk_value value) {
    json_t *json = NULL;
    switch (value.kind) {
    case THK_BOOL: return json_boolean(value.as.boolean);
    case THK_UINT:
        if (value.as.uint <= MOST_EXACT) json = json_integer(value.as.integer);
        break;
    case THK_INT:
        if (value.as.integer >= -MOST_EXACT) json = json_integer(value.as.integer);
        break;
    case THK_FLOAT: json = json_real(value.as.real); break;
    case THK_TEXT: return json_of_text(value);
    case THK_ARRAY:
    case THK_PACKED: return json_of_list(value);
    case THK_MAP: return json_of_map(value);
    default: return json_null();
    }
    return json ? json : json_string(thk_wire_show(value).text);
}

json_t *json_of_column(thk_value column) {
    size_t size = column.count * thk_element_size((thk_element)column.element);
    unsigned char *text = thk_wire_allocate(size / 3 * 4 + 5);
    int length = EVP_EncodeBlock(text, column.as.packed, (int)size);
    json_t *json = json_stringn_nocheck((const char *)text, (size_t)length);
    free(text);
    return json;
}

static int append(const char *bytes, size_t size, void *out) {
    thk_buffer_append(out, bytes, size);
    return 0;
}

void json_write(json_t *json, thk_buffer *out) {
    json_dump_callback(json, append, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(json);
}
