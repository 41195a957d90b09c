/* What the viewer sees of the village. */
#include <inttypes.h>
#include <math.h>

#include "village.h"

static const struct {
    Style style;
    const char *glyphs;
} appearances[KINDS] = {
    [FARMER] = {BOLD, "F"},           [HUNTER] = {BOLD, "H"},     [FISHER] = {BOLD, "A"},
    [TRAPPER] = {BOLD, "T"},          [CARPENTER] = {BOLD, "C"},  [STOREHOUSE] = {PLAIN, "[store]"},
    [WORKBENCH] = {PLAIN, "[bench]"}, [WELL] = {PLAIN, "(well)"}, [TEMPLE] = {PLAIN, "/temple\\"},
    [FARMLAND] = {GREEN, "===="},     [OAK] = {GREEN, "&&"},      [MEADOW] = {GREEN, "\"\"\""},
    [SNARE] = {FAINT, "x"},           [OX] = {YELLOW, "ox"},      [DEER] = {YELLOW, "d"},
    [TRADER] = {YELLOW, "$"},         [BANDIT] = {ALERT, "B"},
};

static void draw_entity(const Village *village, const Entity *entity, Canvas *canvas) {
    Style style = appearances[entity->kind].style;
    const char *glyphs = appearances[entity->kind].glyphs;
    if (entity->kind == FARMLAND && needs_work(village, entity)) glyphs = "....";
    if (entity->kind == SNARE && needs_work(village, entity)) style = RED;
    if (entity->is_yoked) glyphs = "OX";
    if (entity->is_wild) style = RED;
    if (glyphs)
        canvas_write(canvas, (int)lround(2 * entity->at.x), MAP_TOP + (int)lround(entity->at.y),
                     style, "%s", glyphs);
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
                     village->context->tick / TICKS_PER_DAY + 1, village->fields_tilled,
                     village->food);
    draw_lake(canvas);
    canvas_write(canvas, 0, MAP_TOP + VILLAGE_HEIGHT, FAINT,
                 "F farmer  H hunter  A angler  T trapper  C carpenter  B bandit  $ trader");
    canvas_write(canvas, 0, MAP_TOP + VILLAGE_HEIGHT + 1, FAINT,
                 "OX yoked  d deer  && oak  \"\"\" flax  x snare  .... fallow  ==== tilled");
    for (const Entity *entity = village->entities; entity < village->entities + MAX_ENTITIES;
         entity++) {
        if (!is_villager(entity)) draw_entity(village, entity, canvas);
        if (entity->kind == STOREHOUSE)
            canvas_write(canvas, x, 0, PLAIN, "   bows %d   rods %d", entity->stock[BOW],
                         entity->stock[ROD]);
    }
    int row = MAP_TOP;
    canvas_write(canvas, AGENT_LIST_LEFT, row++, FAINT, "who  $  action");
    for (const Entity *entity = village->entities; entity < village->entities + MAX_ENTITIES;
         entity++) {
        if (!is_villager(entity)) continue;
        draw_entity(village, entity, canvas);
        agent_list_draw(canvas, row++, village->context, BOLD, *appearances[entity->kind].glyphs,
                        entity->id, YELLOW, entity->coins);
    }
}
