#include "support/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#include <thicket/wire/text.h>

#include "support/json.h"
#include "support/system.h"

void terminal_print(FILE *out, thk_value text) {
    if (text.kind != THK_TEXT) return;
    size_t capacity = text.count * strlen("\\xNN") + 8;
    char *escaped = thk_wire_allocate(capacity);
    thk_wire_escape(escaped, capacity, text);
    fputs(escaped, out);
    free(escaped);
}

static void print_collection(FILE *out, thk_value value) {
    bool is_map = value.kind == THK_MAP;
    fputc(is_map ? '{' : '[', out);
    for (uint32_t i = 0; i < value.count; i++) {
        if (i) fputs(", ", out);
        if (is_map) {
            thk_value key = value.as.entries[i].key;
            (key.kind == THK_TEXT ? terminal_print : terminal_print_value)(out, key);
            fputs(": ", out);
        }
        terminal_print_value(out, is_map ? value.as.entries[i].value : thk_item(value, i));
    }
    fputc(is_map ? '}' : ']', out);
}

void terminal_print_value(FILE *out, thk_value value) {
    switch (value.kind) {
    case THK_NIL: fputs("none", out); break;
    case THK_FLOAT: fprintf(out, "%.9g", value.as.real); break;
    case THK_TEXT:
        fputc('"', out);
        terminal_print(out, value);
        fputc('"', out);
        break;
    case THK_ARRAY:
    case THK_PACKED:
    case THK_MAP: print_collection(out, value); break;
    default: json_print(out, value);
    }
}

bool terminal_takes_escapes(void) {
    const char *kind = getenv("TERM");
    return isatty(STDOUT_FILENO) && kind && strcmp(kind, "dumb") != 0;
}

const char *noun_for(double count, const char *singular, const char *plural) {
    return count == 1 ? singular : plural;
}
