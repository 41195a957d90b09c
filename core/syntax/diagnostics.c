#include "syntax/diagnostics.h"

#include "base/limits.h"
#include <containers/text.h>

#include <utf8proc.h>

/* How much of a long line an excerpt shows, in characters. */
enum { SHOWN_BEFORE = 100, SHOWN_FROM = 100 };
/* Duplicate errors are limited too, because each one searches all names for a suggestion. */
enum { MOST_REPEATS = 10 * MAX_DIAGNOSTICS };

static void add(Report *report, Site site, bool is_error, const char *format, va_list arguments) {
    size_t *count = is_error ? &report->errors : &report->warnings;
    if (report->stopped || *count >= MAX_DIAGNOSTICS) return;
    if (is_error && ++report->repeats > MOST_REPEATS) report->stopped = true;
    for (size_t i = 0; i < report->findings.count; i++) {
        const Finding *known = &report->findings.items[i];
        if (known->site.source == site.source && known->site.offset == site.offset &&
            known->is_error == is_error)
            return;
    }
    const char *message = scratch_vformat(report->arena, format, arguments);
    PUSH_IN(report->arena, report->findings, (Finding){site, is_error, message});
    ++*count;
    report->stopped |= report->errors == MAX_DIAGNOSTICS;
}

void report_error(Report *report, Site site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(report, site, true, format, arguments);
    va_end(arguments);
}

void report_warning(Report *report, Site site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(report, site, false, format, arguments);
    va_end(arguments);
}

bool report_check_size(Report *report, uint32_t source, size_t bytes, size_t limit) {
    if (bytes <= limit) return true;
    Site start = {source, 1, (uint32_t)source_bom_size(&report->sources[source]), 0};
    report_error(report, start, "the source passes the limit of %zu bytes", limit);
    report->stopped = true;
    return false;
}

size_t source_bom_size(const thk_source *source) {
    return text_bom_size(source->text, source->size);
}

static bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }
static bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }

/* Terminal columns, so that the caret lines up under wide and combining characters. */
static size_t display_width(const char *printable) {
    size_t width = 0;
    for (int32_t character = 0; *printable; width += (size_t)utf8proc_charwidth(character))
        printable += utf8proc_iterate((const uint8_t *)printable, -1, &character);
    return width;
}

static thk_diagnostic locate(const Report *report, const Finding *finding) {
    Arena *arena = report->arena;
    const thk_source *source = &report->sources[finding->site.source];
    const char *text = source->size ? source->text : "";
    size_t at = finding->site.offset, begin = at, shown = at, end = at;
    uint32_t column = 1;
    while (begin > source_bom_size(source) && !ends_line(text[begin - 1])) {
        if (starts_character(text[--begin]) && column++ <= SHOWN_BEFORE) shown = begin;
    }
    while (end < source->size && !ends_line(text[end])) end++;

    size_t marked = finding->site.size < end - at ? finding->site.size : end - at;
    const char *before = text_printable(arena, text + shown, at - shown, SHOWN_BEFORE);
    const char *rest = text_printable(arena, text + at, end - at, SHOWN_FROM);
    size_t width = display_width(text_printable(arena, text + at, marked, SHOWN_FROM));
    char *tail = scratch_zeroed(arena, width + 1);
    if (width) memset(tail, '~', width - 1);
    const char *excerpt =
        scratch_format(arena, "%s%s\n%*s^%s", before, rest, (int)display_width(before), "", tail);
    return (thk_diagnostic){finding->is_error, source->name, finding->site.line, column,
                            finding->message,  excerpt};
}

uint32_t report_column(const Report *report, Site site) {
    return locate(report, &(Finding){site}).column;
}

static int by_position(const void *left, const void *right) {
    const Finding *a = left, *b = right;
    if (a->site.source != b->site.source) return a->site.source < b->site.source ? -1 : 1;
    if (a->site.offset != b->site.offset) return a->site.offset < b->site.offset ? -1 : 1;
    return b->is_error - a->is_error;
}

static const char *owned(const char *text) {
    if (!text) return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(memory_zeroed(size), text, size);
}

thk_diagnostics report_finish(Report *report) {
    size_t count = report->findings.count;
    if (!count) return (thk_diagnostics){0};
    qsort(report->findings.items, count, sizeof(Finding), by_position);
    /* A memory limit may stop this first loop, so the caller's copies are made after it. */
    thk_diagnostic *located = TAKE_ARRAY(report->arena, thk_diagnostic, count);
    for (size_t i = 0; i < count; i++) located[i] = locate(report, &report->findings.items[i]);
    thk_diagnostic *items = memory_zeroed(count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        items[i] = located[i];
        items[i].file = owned(items[i].file);
        items[i].message = owned(items[i].message);
        items[i].excerpt = owned(items[i].excerpt);
    }
    return (thk_diagnostics){items, count};
}

void thk_diagnostics_free(thk_diagnostics *diagnostics) {
    for (size_t i = 0; i < diagnostics->count; i++) {
        free((void *)diagnostics->items[i].file);
        free((void *)diagnostics->items[i].message);
        free((void *)diagnostics->items[i].excerpt);
    }
    free(diagnostics->items);
    *diagnostics = (thk_diagnostics){0};
}
