#include "canvas.h"

#include <stdarg.h>
#include <stdio.h>

int canvas_write(Canvas *canvas, int x, int y, Style style, const char *format, ...) {
    char text[CANVAS_WIDTH + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *glyph = text; *glyph; glyph++, x++) {
        if (x < 0 || x >= CANVAS_WIDTH || y < 0 || y >= CANVAS_HEIGHT) continue;
        canvas->cells[y][x].glyph = *glyph;
        canvas->cells[y][x].style = (uint8_t)style;
    }
    return x;
}

int canvas_glyph(const Canvas *canvas, int x, int y) {
    return canvas->cells[y][x].glyph ? canvas->cells[y][x].glyph : ' ';
}

int canvas_row_width(const Canvas *canvas, int y) {
    int width = CANVAS_WIDTH;
    while (width > 0 && canvas_glyph(canvas, width - 1, y) == ' ') width--;
    return width;
}

void canvas_print(const Canvas *canvas) {
    for (int y = 0; y < CANVAS_HEIGHT; y++) {
        int width = canvas_row_width(canvas, y);
        for (int x = 0; x < width; x++) putchar(canvas_glyph(canvas, x, y));
        if (width) putchar('\n');
    }
}
