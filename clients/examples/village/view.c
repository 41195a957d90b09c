/* What the viewer sees of the village. */
#include <inttypes.h>
#include <math.h>

#include "village.h"

static const struct {
    Ink ink;
    const char *glyphs;
} looks[KINDS] = {
    [FARMER] = {BOLD, "F"},           [HUNTER] = {BOLD, "H"},     [FISHER] = {BOLD, "A"},
    [TRAPPER] = {BOLD, "T"},          [CARPENTER] = {BOLD, "C"},  [STOREHOUSE] = {PLAIN, "[store]"},
    [WORKBENCH] = {PLAIN, "[bench]"}, [WELL] = {PLAIN, "(well)"}, [TEMPLE] = {PLAIN, "/temple\\"},
    [FARMLAND] = {GREEN, "===="},     [OAK] = {GREEN, "&&"},      [MEADOW] = {GREEN, "\"\"\""},
    [SNARE] = {FAINT, "x"},           [OX] = {YELLOW, "ox"},      [DEER] = {YELLOW, "d"},
    [TRADER] = {YELLOW, "$"},         [BANDIT] = {ALERT, "B"},
};

static void draw_thing(const Village *village, const Thing *thing, Canvas *canvas) {
    Ink ink = looks[thing->kind].ink;
    const char *glyphs = looks[thing->kind].glyphs;
    if (thing->kind == FARMLAND && needs_work(village, thing)) glyphs = "....";
    if (thing->kind == SNARE && needs_work(village, thing)) ink = RED;
    if (thing->is_yoked) glyphs = "OX";
    if (thing->is_wild) ink = RED;
    if (glyphs)
        canvas_write(canvas, (int)lround(2 * thing->at.x), MAP_TOP + (int)lround(thing->at.y), ink,
                     "%s", glyphs);
}

static void draw_lake(Canvas *canvas) {
    for (int y = 0; y < VILLAGE_HEIGHT; y++) {
        for (int x = 0; x < 2 * VILLAGE_WIDTH; x++) {
            if (is_in_lake((Point){x / 2.0, y})) canvas_write(canvas, x, MAP_TOP + y, BLUE, "~");
        }
    }
}

void village_draw(const void *state, Canvas *canvas) {
    const Village *village = state;
    int x = canvas_write(canvas, 0, 0, BOLD, "The village");
    x = canvas_write(canvas, x, 0, PLAIN, "   %s %" PRIu64 "   fields tilled %d   food %d",
                     is_evening(village) ? "evening" : "day",
                     village->stage->tick / TICKS_PER_DAY + 1, village->fields_tilled,
                     village->food);
    draw_lake(canvas);
    canvas_write(canvas, 0, MAP_TOP + VILLAGE_HEIGHT, FAINT,
                 "F farmer  H hunter  A angler  T trapper  C carpenter  B bandit  $ trader");
    canvas_write(canvas, 0, MAP_TOP + VILLAGE_HEIGHT + 1, FAINT,
                 "OX yoked  d deer  && oak  \"\"\" flax  x snare  .... fallow  ==== tilled");
    for (const Thing *thing = village->things; thing < village->things + MAX_THINGS; thing++) {
        if (!is_villager(thing)) draw_thing(village, thing, canvas);
        if (thing->kind == STOREHOUSE)
            canvas_write(canvas, x, 0, PLAIN, "   bows %d   rods %d", thing->stock[BOW],
                         thing->stock[ROD]);
    }
    int row = MAP_TOP;
    canvas_write(canvas, ROSTER_LEFT, row++, FAINT, "who  $  action");
    for (const Thing *thing = village->things; thing < village->things + MAX_THINGS; thing++) {
        if (!is_villager(thing)) continue;
        draw_thing(village, thing, canvas);
        roster_draw(canvas, row++, village->stage, BOLD, *looks[thing->kind].glyphs, thing->id,
                    YELLOW, thing->coins);
    }
}
