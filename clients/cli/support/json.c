/* jansson's integers are signed, but ids go up to 2^64 - 1. So this file reads and writes the
 * integers itself, and jansson does the rest. */
#include "support/json.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include <jansson.h>

#include "support/system.h"

/* ---- Reading ---- */

/* Returns the first number in the JSON text at `*cursor`, and moves the cursor past that number.
 * Returns NULL if there is none. */
static const char *next_number(const char **cursor) {
    bool is_in_string = false;
    for (const char *at = *cursor; *at; at++) {
        if (*at == '"') {
            is_in_string = !is_in_string;
        } else if (is_in_string) {
            if (*at == '\\' && at[1]) at++;
        } else if (*at == '-' || isdigit((unsigned char)*at)) {
            *cursor = at + strspn(at, "0123456789+-.eE");
            return at;
        }
    }
    return NULL;
}

/* Whether the number from `start` to `end` is an integer from 2^63 to 2^64 - 1. */
static bool is_big_integer(const char *start, const char *end) {
    if (*start < '1' || *start > '9') return false;
    char *digits_end;
    errno = 0;
    uint64_t number = strtoull(start, &digits_end, 10);
    return !errno && digits_end == end && number > INT64_MAX;
}

/* Returns a copy of `text` in which each big integer is spaces and a 0. The copy has the same
 * length, so jansson reports an error at the right position. */
static char *without_big_integers(const char *text) {
    char *copy = thk_wire_copy_text(text);
    for (const char *end = text, *start; (start = next_number(&end));) {
        if (!is_big_integer(start, end)) continue;
        memset(copy + (start - text), ' ', (size_t)(end - start));
        copy[end - text - 1] = '0';
    }
    return copy;
}

static thk_value copy_text(const char *text, size_t size) {
    return thk_text(thk_wire_copy_bytes(text, size), size);
}

static thk_value copy_number(json_t *json, const char **cursor) {
    const char *start = next_number(cursor);
    if (json_is_real(json)) return thk_float(json_real_value(json));
    if (start && is_big_integer(start, *cursor)) return thk_uint(strtoull(start, NULL, 10));
    return thk_int(json_integer_value(json));
}

/* `cursor` follows the original text from number to number. That works because jansson keeps the
 * entries of an object in the order of the text. */
static thk_value copy_value(json_t *json, const char **cursor) {
    if (json_is_object(json)) {
        thk_entry *entries = thk_wire_allocate_array(json_object_size(json), sizeof *entries);
        size_t count = 0;
        for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
            const char *key = json_object_iter_key(at);
            entries[count].key = copy_text(key, strlen(key));
            entries[count++].value = copy_value(json_object_iter_value(at), cursor);
        }
        return thk_map(entries, count);
    }
    if (json_is_array(json)) {
        size_t count = json_array_size(json);
        thk_value *items = thk_wire_allocate_array(count, sizeof *items);
        for (size_t i = 0; i < count; i++) items[i] = copy_value(json_array_get(json, i), cursor);
        return thk_array(items, count);
    }
    if (json_is_string(json)) return copy_text(json_string_value(json), json_string_length(json));
    if (json_is_number(json)) return copy_number(json, cursor);
    return json_is_boolean(json) ? thk_bool(json_is_true(json)) : thk_nil();
}

bool json_parse(const char *text, thk_value *value) {
    json_error_t error;
    char *plain = without_big_integers(text);
    json_t *json =
        json_loads(plain, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    free(plain);
    if (!json) return complain("bad JSON at byte %d: %s", error.position, error.text);
    *value = copy_value(json, &text);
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
