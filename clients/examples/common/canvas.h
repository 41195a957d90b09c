/* A grid of coloured characters, on which a game draws a frame. */
#ifndef THICKET_EXAMPLES_CANVAS_H
#define THICKET_EXAMPLES_CANVAS_H

#include <stdint.h>

enum { CANVAS_WIDTH = 80, CANVAS_HEIGHT = 24 };

typedef enum { PLAIN, BOLD, FAINT, SOLID, RED, YELLOW, GREEN, BLUE, ALERT } Style;

typedef struct {
    struct {
        char glyph; /* ASCII; 0 is blank */
        uint8_t style;
    } cells[CANVAS_HEIGHT][CANVAS_WIDTH];
} Canvas;

/* Writes from (x, y) rightwards, cut at the edges. Returns the x after the text. */
int canvas_write(Canvas *canvas, int x, int y, Style style, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* A space if the cell is blank. */
int canvas_glyph(const Canvas *canvas, int x, int y);
/* Without the blanks at its end. */
int canvas_row_width(const Canvas *canvas, int y);

/* Prints the rows that aren't blank to standard output, without colour. */
void canvas_print(const Canvas *canvas);

#endif
