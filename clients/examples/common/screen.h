/* Takes over the terminal, shows canvases on it in colour, and puts it back as it was. */
#ifndef THICKET_EXAMPLES_SCREEN_H
#define THICKET_EXAMPLES_SCREEN_H

#include "canvas.h"

void screen_open(void);
void screen_show(const Canvas *canvas);
void screen_close(void);

#endif
