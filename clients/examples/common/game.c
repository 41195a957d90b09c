#include "game.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int stage_random(Stage *stage, int bound) { return (int)(erand48(stage->random) * bound); }

int stage_time(const Stage *stage, char *text, size_t size) {
    return snprintf(text, size, "%7.2fs ", (double)stage->tick / TICKS_PER_SECOND);
}

void stage_news(Stage *stage, const char *format, ...) {
    memmove(stage->news[0], stage->news[1], sizeof stage->news - sizeof stage->news[0]);
    char *line = stage->news[NEWS_LINES - 1];
    int used = stage_time(stage, line, CANVAS_WIDTH);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, CANVAS_WIDTH - used, format, arguments);
    va_end(arguments);
    if (stage->prints_news) puts(line);
}

void roster_draw(Canvas *canvas, int row, const Stage *stage, Ink ink, char glyph, uint64_t id,
                 Ink figure_ink, int figure) {
    int x = canvas_write(canvas, ROSTER_LEFT, row, ink, "%c%-3" PRIu64, glyph, id);
    x = canvas_write(canvas, x, row, figure_ink, "%3d ", figure);
    canvas_write(canvas, x, row, PLAIN, "%s", orders_doing(&stage->orders, id));
}
