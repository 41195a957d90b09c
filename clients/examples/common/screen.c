#include "screen.h"

#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define CSI "\033["

static const char *const style_codes[] = {
    [PLAIN] = "0",        [BOLD] = "0;1",    [FAINT] = "0;90",
    [SOLID] = "0;90;100", [RED] = "0;1;91",  [YELLOW] = "0;1;93",
    [GREEN] = "0;32",     [BLUE] = "0;1;96", [ALERT] = "0;1;97;41",
};

/* As the terminal was before the screen was opened. */
static struct termios usual_modes;

void screen_open(void) {
    /* Typed keys would otherwise land in the picture. */
    tcgetattr(STDOUT_FILENO, &usual_modes);
    struct termios modes = usual_modes;
    modes.c_lflag &= ~(tcflag_t)ECHO;
    tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
    /* A frame goes out in one write, so it doesn't flicker. */
    static char frame[CANVAS_WIDTH * CANVAS_HEIGHT * 16];
    setvbuf(stdout, frame, _IOFBF, sizeof frame);
    /* Ctrl-Z would hand the shell a screen without a cursor. */
    signal(SIGTSTP, SIG_IGN);
    fputs(CSI "?1049h" CSI "?25l", stdout);
}

void screen_show(const Canvas *canvas) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0)
        size = (struct winsize){.ws_row = CANVAS_HEIGHT, .ws_col = CANVAS_WIDTH};
    for (int y = 0; y < CANVAS_HEIGHT && y < size.ws_row; y++) {
        printf(CSI "%dH", y + 1);
        int style = PLAIN, width = canvas_row_width(canvas, y);
        for (int x = 0; x < width && x < size.ws_col; x++) {
            if (canvas->cells[y][x].style != style) {
                style = canvas->cells[y][x].style;
                printf(CSI "%sm", style_codes[style]);
            }
            putchar(canvas_glyph(canvas, x, y));
        }
        fputs(width < size.ws_col ? CSI "0m" CSI "K" : CSI "0m", stdout);
    }
    fflush(stdout);
}

void screen_close(void) {
    fputs(CSI "?25h" CSI "?1049l", stdout);
    fflush(stdout);
    /* Discards what was typed unseen, so that the shell doesn't run it. */
    tcsetattr(STDOUT_FILENO, TCSAFLUSH, &usual_modes);
    signal(SIGTSTP, SIG_DFL);
}
