#include "play.h"

extern const Game guards_game, zone_game, colony_game, village_game;

const Game *const example_games[] = {&guards_game, &zone_game, &colony_game, &village_game, NULL};
