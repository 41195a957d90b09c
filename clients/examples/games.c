#include "play.h"

extern const Game guards_game;

const Game *const example_games[] = {&guards_game, NULL};
