#include "game.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int game_random(GameContext *context, int bound) { return (int)(erand48(context->random) * bound); }

int game_time_text(const GameContext *context, char *text, size_t size) {
    return snprintf(text, size, "%7.2fs ", (double)context->tick / TICKS_PER_SECOND);
}

void game_log(GameContext *context, const char *format, ...) {
    memmove(context->log[0], context->log[1], sizeof context->log - sizeof context->log[0]);
    char *line = context->log[LOG_LINES - 1];
    int used = game_time_text(context, line, CANVAS_WIDTH);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, CANVAS_WIDTH - used, format, arguments);
    va_end(arguments);
    if (context->prints_log) puts(line);
}

void agent_list_draw(Canvas *canvas, int row, const GameContext *context, Style style, char glyph,
                     uint64_t id, Style figure_style, int figure) {
    int x = canvas_write(canvas, AGENT_LIST_LEFT, row, style, "%c%-3" PRIu64, glyph, id);
    x = canvas_write(canvas, x, row, figure_style, "%3d ", figure);
    canvas_write(canvas, x, row, PLAIN, "%s", orders_current_action(&context->orders, id));
}
