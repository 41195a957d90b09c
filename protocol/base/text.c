#include <thicket/wire/text.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <thicket/wire/buffer.h>
#include <utf8proc.h>

/* The bytes in the character at `at`; 0 if it is cut short, overlong, a surrogate or too high. */
static size_t character_size(const uint8_t *at, size_t available) {
    if (at[0] < 0x80) return 1;
    utf8proc_ssize_t size = utf8proc_iterate(at, (utf8proc_ssize_t)available, &(int32_t){0});
    return size > 0 ? (size_t)size : 0;
}

bool thk_wire_is_utf8(const char *text, size_t size) {
    size_t at = 0;
    while (at < size && (uint8_t)text[at] < 0x80) at++;
    while (at < size) {
        size_t step = character_size((const uint8_t *)text + at, size - at);
        if (step == 0) return false;
        at += step;
    }
    return true;
}

static bool is_control(const uint8_t *character) {
    return character[0] < 0x20 || character[0] == 0x7f ||
           (character[0] == 0xc2 && character[1] < 0xa0);
}

void thk_wire_escape(char *out, size_t capacity, thk_value text) {
    const uint8_t *bytes = (const uint8_t *)text.as.text;
    size_t used = 0;
    for (size_t at = 0; at < text.count;) {
        size_t size = character_size(bytes + at, text.count - at);
        bool plain = size > 0 && !is_control(bytes + at);
        size_t width = plain ? size : strlen("\\xNN");
        if (used + width + sizeof "..." > capacity) {
            memcpy(out + used, "...", sizeof "...");
            return;
        }
        if (plain) memcpy(out + used, bytes + at, size);
        else snprintf(out + used, capacity - used, "\\x%02x", bytes[at]);
        used += width;
        at += plain ? size : 1;
    }
    out[used] = '\0';
}

thk_wire_phrase thk_wire_show(thk_value value) {
    static const char *const kinds[] = {[THK_NIL] = "nil",
                                        [THK_ARRAY] = "an array",
                                        [THK_MAP] = "a map",
                                        [THK_PACKED] = "a typed array",
                                        [THK_OPAQUE] = "an unknown extension"};
    thk_wire_phrase phrase;
    char *out = phrase.text, escaped[sizeof phrase.text - 2];
    size_t size = sizeof phrase.text;
    switch (value.kind) {
    case THK_BOOL: snprintf(out, size, "%s", value.as.boolean ? "true" : "false"); break;
    case THK_UINT: snprintf(out, size, "%" PRIu64, value.as.uint); break;
    case THK_INT: snprintf(out, size, "%" PRId64, value.as.integer); break;
    case THK_FLOAT: snprintf(out, size, "%g", value.as.real); break;
    case THK_TEXT:
        thk_wire_escape(escaped, sizeof escaped, value);
        snprintf(out, size, "\"%s\"", escaped);
        break;
    default: snprintf(out, size, "%s", kinds[value.kind]);
    }
    return phrase;
}

thk_status thk_wire_fail(thk_error *error, thk_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return status;
}
