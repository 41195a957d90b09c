/* jansson's integers are signed, and ids go up to 2^64 - 1. So on the way in a big integer is
 * disguised as a string, and on the way out jansson writes only the strings and the floats. */
#include "support/json.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include <jansson.h>

#include "support/system.h"

/* ---- Reading ---- */

#define DISGUISE "\0uint:"
#define DISGUISE_IN_JSON "\\u0000uint:"
enum { DISGUISE_SIZE = sizeof DISGUISE - 1 };

/* A copy of `text` with the integer that ends at `end` disguised; NULL if 64 bits can't hold it. */
static char *disguise_integer(const char *text, size_t end) {
    size_t start = end;
    while (start > 0 && isdigit((unsigned char)text[start - 1])) start--;
    if (start == end || (start > 0 && strchr("+-.eE", text[start - 1]))) return NULL;
    errno = 0;
    uint64_t number = strtoull(text + start, NULL, 10);
    if (errno) return NULL;
    char *copy;
    if (asprintf(&copy, "%.*s\"" DISGUISE_IN_JSON "%" PRIu64 "\"%s", (int)start, text, number,
                 text + end) < 0)
        abort();
    return copy;
}

static thk_value copy_text(const char *text, size_t size) {
    if (size > DISGUISE_SIZE && memcmp(text, DISGUISE, DISGUISE_SIZE) == 0)
        return thk_uint(strtoull(text + DISGUISE_SIZE, NULL, 10));
    return thk_text(duplicate(text, size), size);
}

static thk_value copy_value(json_t *json) {
    if (json_is_object(json)) {
        thk_entry *entries = allocate(json_object_size(json), sizeof *entries);
        size_t count = 0;
        for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
            const char *key = json_object_iter_key(at);
            entries[count].key = copy_text(key, strlen(key));
            entries[count++].value = copy_value(json_object_iter_value(at));
        }
        return thk_map(entries, count);
    }
    if (json_is_array(json)) {
        size_t count = json_array_size(json);
        thk_value *items = allocate(count, sizeof *items);
        for (size_t i = 0; i < count; i++) items[i] = copy_value(json_array_get(json, i));
        return thk_array(items, count);
    }
    if (json_is_string(json)) return copy_text(json_string_value(json), json_string_length(json));
    if (json_is_integer(json)) return thk_int(json_integer_value(json));
    if (json_is_real(json)) return thk_float(json_real_value(json));
    return json_is_boolean(json) ? thk_bool(json_is_true(json)) : thk_nil();
}

bool json_parse(const char *text, thk_value *value) {
    const size_t flags = JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL;
    json_error_t error;
    json_t *json = json_loads(text, flags, &error);
    char *disguised = NULL;
    size_t added = 0; /* bytes, all before the place of the error */
    while (!json && json_error_code(&error) == json_error_numeric_overflow) {
        char *next = disguise_integer(disguised ? disguised : text, (size_t)error.position);
        if (!next) break;
        free(disguised);
        disguised = next;
        added = strlen(disguised) - strlen(text);
        json = json_loads(disguised, flags, &error);
    }
    free(disguised);
    if (!json) return complain("bad JSON at byte %zu: %s", error.position - added, error.text);
    *value = copy_value(json);
    json_decref(json);
    return true;
}

void json_free(thk_value value) {
    for (uint32_t i = 0; value.kind == THK_ARRAY && i < value.count; i++)
        json_free(value.as.items[i]);
    for (uint32_t i = 0; value.kind == THK_MAP && i < value.count; i++) {
        json_free(value.as.entries[i].key);
        json_free(value.as.entries[i].value);
    }
    if (value.kind == THK_TEXT || value.kind == THK_ARRAY || value.kind == THK_MAP)
        free((void *)value.as.packed);
}

/* ---- Writing ---- */

/* Takes `json`, which is NULL for a value that JSON cannot express. */
static void print_scalar(FILE *out, json_t *json, size_t flags) {
    if (json) json_dumpf(json, out, JSON_ENCODE_ANY | flags);
    else fputs("null", out);
    json_decref(json);
}

/* With 15 digits where they are exact, so that 0.05 isn't 0.050000000000000003. */
static void print_float(FILE *out, double number) {
    char brief[32];
    snprintf(brief, sizeof brief, "%.15g", number);
    int digits = strtod(brief, NULL) == number ? 15 : 17;
    print_scalar(out, json_real(number), JSON_REAL_PRECISION(digits));
}

static void print_text(FILE *out, thk_value text) {
    json_t *json = json_stringn(text.count ? text.as.text : "", text.count);
    if (json) {
        print_scalar(out, json, 0);
        return;
    }
    fputs("{\"hex\": \"", out);
    static const char digits[] = "0123456789abcdef";
    for (uint32_t i = 0; i < text.count; i++) {
        putc_unlocked(digits[(uint8_t)text.as.text[i] >> 4], out);
        putc_unlocked(digits[text.as.text[i] & 15], out);
    }
    fputs("\"}", out);
}

static void print_list(FILE *out, thk_value list) {
    fputc('[', out);
    for (uint32_t i = 0; i < list.count; i++) {
        if (i) fputs(", ", out);
        json_print(out, thk_item(list, i));
    }
    fputc(']', out);
}

static void print_map(FILE *out, thk_value map) {
    fputc('{', out);
    for (uint32_t i = 0; i < map.count; i++) {
        const thk_entry *entry = &map.as.entries[i];
        const char *quote = entry->key.kind == THK_TEXT ? "" : "\"";
        fprintf(out, "%s%s", i ? ", " : "", quote);
        json_print(out, entry->key);
        fprintf(out, "%s: ", quote);
        json_print(out, entry->value);
    }
    fputc('}', out);
}

void json_print(FILE *out, thk_value value) {
    switch (value.kind) {
    case THK_BOOL: fputs(value.as.boolean ? "true" : "false", out); break;
    case THK_UINT: fprintf(out, "%" PRIu64, value.as.uint); break;
    case THK_INT: fprintf(out, "%" PRId64, value.as.integer); break;
    case THK_FLOAT: print_float(out, value.as.real); break;
    case THK_TEXT: print_text(out, value); break;
    case THK_ARRAY:
    case THK_PACKED: print_list(out, value); break;
    case THK_MAP: print_map(out, value); break;
    default: fputs("null", out);
    }
}
