#include "log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <thicket/wire/text.h>

enum { LINE_BYTES = 768 };

void thk_log_to_stderr(void *context, const char *line) {
    (void)context;
    fprintf(stderr, "thicket: %s\n", line);
}

static void log_after(const thk_client_def *def, const char *prefix, const char *format,
                      va_list arguments) {
    char raw[LINE_BYTES], line[LINE_BYTES];
    int used = snprintf(raw, sizeof raw, "%s", prefix);
    vsnprintf(raw + used, sizeof raw - (size_t)used, format, arguments);
    thk_wire_escape(line, sizeof line, thk_string(raw));
    if (def->log) def->log(def->log_context, line);
}

void thk_log_line(const thk_client_def *def, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_after(def, "", format, arguments);
    va_end(arguments);
}

__attribute__((format(printf, 3, 4))) static void
log_about(const thk_client_def *def, const char *world, const char *format, ...) {
    char prefix[2 * sizeof(thk_wire_phrase)];
    snprintf(prefix, sizeof prefix, "world %s: ", thk_wire_show(thk_string(world)).text);
    va_list arguments;
    va_start(arguments, format);
    log_after(def, prefix, format, arguments);
    va_end(arguments);
}

static void log_rejection(const thk_client_def *def, const char *world, const thk_rejection *item) {
    thk_wire_phrase field = thk_wire_show(item->field);
    const char *what = item->field.kind == THK_NIL ? "a row" : field.text;
    int size = (int)item->message.count;
    if (item->id.kind == THK_NIL)
        log_about(def, world, "rejected %s: %.*s", what, size, item->message.as.text);
    else
        log_about(def, world, "rejected %s of entity %s: %.*s", what, thk_wire_show(item->id).text,
                  size, item->message.as.text);
}

static void log_error(const thk_client_def *def, const char *world, const thk_agent_error *error) {
    bool has_file = error->file.kind == THK_TEXT;
    thk_value place = has_file ? error->file : thk_string("line");
    log_about(def, world, "agent %" PRIu64 " at %.*s%c%" PRIu32 ": %.*s", error->agent,
              (int)place.count, place.as.text, has_file ? ':' : ' ', error->line,
              (int)error->message.count, error->message.as.text);
}

void thk_log_problems(const thk_client_def *def, const char *world, const thk_tick_output *tick) {
    if (!def->log) return;
    for (size_t i = 0; i < tick->rejected_count; i++) log_rejection(def, world, &tick->rejected[i]);
    if (tick->rejected_omitted > 0)
        log_about(def, world, "rejected values not listed: %zu", tick->rejected_omitted);
    for (size_t i = 0; i < tick->error_count; i++) log_error(def, world, &tick->errors[i]);
    if (tick->errors_omitted > 0)
        log_about(def, world, "agent errors not listed: %zu", tick->errors_omitted);
}
