/* Haulers in a mine. This file has the bodies and the rules, and colony.brain has the decisions.
 * The game keeps no hauler from another's stack or room: only their claims do. */
#include <inttypes.h>
#include <stdio.h>

#include "grid.h"

extern const char colony_brain[];

/* + is the way in, and 1 to 6 are the bins. */
static const char *const rows[] = {
    /* clang-format off */
    "##############################",
    "#      ###         #         #",
    "#       #          #   1  4  #",
    "#            ##              #",
    "#            ##              #",
    "###                #   2  5  #",
    "#       ##         #         #",
    "+       ##         #         #",
    "#                  #   3  6  #",
    "#             #              #",
    "#    ##      ###             #",
    "#    ##       #    #         #",
    "#                  ###     ###",
    "#        ###      #####   ####",
    "##############################",
    /* clang-format on */
};
static const Grid mine = {30, sizeof rows / sizeof *rows, rows};

enum {
    HAULERS = 6,
    BINS = 6,
    MAX_JOBS = 10,
    MAX_THINGS = 128,
    BIN_SIZE = 12,
    /* In cells. */
    DIGGINGS_WIDTH = 19, /* stacks appear to the left of this */
    RUMBLE_RADIUS = 3,
    ROCKFALL_RADIUS = 2,
    /* In ticks. */
    PACE = 3,
    LIFT_TIME = 12,
    JOB_PERIOD = 25,
    CART_PERIOD = 100,
    CART_TIME = 40,
    ROCKFALL_PERIOD = 90,
    WARNING_TIME = 12,
    ARRIVAL_PERIOD = 100,
};

typedef enum { WOOD, STONE, ORE, GOODS } Good;
static const char *const good_names[GOODS] = {"wood", "stone", "ore"};
static const int loads[GOODS] = {4, 3, 2}; /* of a job, and so of a stack */
static const Ink good_inks[GOODS] = {GREEN, BOLD, YELLOW};

typedef enum { NOTHING, HAULER, STACK, BIN, JOB } Kind;

typedef struct {
    Kind kind;
    uint64_t id;
    Walker body;
    Good good;
    int amount;   /* carried, stacked, stored or asked for */
    int reserved; /* by haulers: room in a bin, or 1 for a stack */
} Thing;

typedef struct {
    Stage *stage;
    Thing things[MAX_THINGS]; /* the bins come first */
    uint64_t last_id;
    Thing *carted; /* the bin that the game has claimed, or NULL */
    bool is_rumbling;
    Cell rockfall;
    int jobs_done, deaths;
} Colony;

/* NULL if it has left the game. */
static Thing *find_thing(Colony *game, uint64_t id) {
    for (Thing *thing = game->things; id && thing < game->things + MAX_THINGS; thing++) {
        if (thing->id == id) return thing;
    }
    return NULL;
}

static int count_things(const Colony *game, Kind kind) {
    int count = 0;
    for (int i = 0; i < MAX_THINGS; i++) count += game->things[i].kind == kind;
    return count;
}

/* Gives its id. There is always room, since each stack or load is for one job. */
static uint64_t add_thing(Colony *game, Kind kind, Cell cell, Good good, int amount) {
    Thing *thing = game->things;
    while (thing->kind != NOTHING) thing++;
    *thing = (Thing){kind, ++game->last_id, {cell, .pace = PACE}, good, .amount = amount};
    return thing->id;
}

/* ---- The actions ---- */

static Progress move_to(void *state, const Order *order) {
    Colony *game = state;
    return grid_walk(&mine, &find_thing(game, order->agent)->body, game->stage->tick,
                     cell_of(order->arguments[0]), 1);
}

static Progress pick_up(void *state, const Order *order) {
    Colony *game = state;
    if (order->age < LIFT_TIME) return RUNNING;
    Thing *hauler = find_thing(game, order->agent),
          *stack = find_thing(game, order->arguments[0].entity);
    const Thing *job = find_thing(game, order->arguments[1].entity);
    if (!stack || !job || stack->amount < job->amount)
        return orders_refuse(&game->stage->orders, "it is gone");
    hauler->good = stack->good;
    hauler->amount = job->amount;
    stack->amount -= job->amount;
    if (stack->amount == 0) *stack = (Thing){0};
    return SUCCEEDED;
}

static Progress put_down(void *state, const Order *order) {
    Colony *game = state;
    if (order->age < LIFT_TIME) return RUNNING;
    Thing *hauler = find_thing(game, order->agent),
          *bin = find_thing(game, order->arguments[0].entity),
          *job = find_thing(game, order->arguments[1].entity);
    if (!job) return orders_refuse(&game->stage->orders, "that job is done");
    if (bin->amount + hauler->amount > BIN_SIZE)
        return orders_refuse(&game->stage->orders, "the bin is full");
    stage_news(game->stage, "hauler %" PRIu64 " finishes job %" PRIu64 ": %d %s in bin %" PRIu64,
               hauler->id, job->id, hauler->amount, good_names[hauler->good], bin->id);
    bin->amount += hauler->amount;
    hauler->amount = 0;
    *job = (Thing){0};
    game->jobs_done++;
    return SUCCEEDED;
}

static void spill(Colony *game, Thing *hauler) {
    if (hauler->amount) add_thing(game, STACK, hauler->body.cell, hauler->good, hauler->amount);
    hauler->amount = 0;
}

static Progress drop(void *game, const Order *order) {
    spill(game, find_thing(game, order->agent));
    return SUCCEEDED;
}

/* Makes for the way in, until the roof has fallen. */
static Progress flee(void *state, const Order *order) {
    Colony *game = state;
    Walker *body = &find_thing(game, order->agent)->body;
    if (cell_distance(body->cell, cell_of(order->arguments[0])) <= RUMBLE_RADIUS)
        grid_walk(&mine, body, game->stage->tick, grid_find(&mine, '+'), 0);
    return game->is_rumbling ? RUNNING : SUCCEEDED;
}

static const Action actions[] = {
    {"move_to", move_to}, {"pick_up", pick_up}, {"put_down", put_down},
    {"drop", drop},       {"flee", flee},       {0},
};

/* ---- The rules ---- */

static Cell random_cell(Colony *game, int width) {
    Cell cell;
    do {
        cell.x = stage_random(game->stage, width);
        cell.y = stage_random(game->stage, mine.height);
    } while (!grid_is_open(&mine, cell));
    return cell;
}

/* Digs up a stack, and gives a job for the queue. Ore is urgent. */
static thk_value dig(Colony *game) {
    Good good = (Good)stage_random(game->stage, GOODS);
    int amount = loads[good];
    add_thing(game, STACK, random_cell(game, DIGGINGS_WIDTH), good, amount);
    uint64_t job = add_thing(game, JOB, (Cell){0, 0}, good, amount);
    stage_news(game->stage, "job %" PRIu64 " is posted: %d %s", job, amount, good_names[good]);
    return SNAPSHOT_MAP(&game->stage->snapshot, thk_pair("item", thk_uint(job)),
                        thk_pair("priority", thk_int(good == ORE)));
}

static void post_jobs(Colony *game, int count) {
    thk_value jobs[MAX_JOBS];
    for (int i = 0; i < count; i++) jobs[i] = dig(game);
    Snapshot *snapshot = &game->stage->snapshot;
    snapshot_global(snapshot, "jobs", snapshot_array(snapshot, jobs, (size_t)count));
}

/* The game claims the fullest bin, which turns away the haulers that are heading for it. */
static void cart_arrives(Colony *game) {
    game->carted = game->things;
    for (Thing *bin = game->things; bin < game->things + BINS; bin++) {
        if (bin->amount > game->carted->amount) game->carted = bin;
    }
    snapshot_claim(&game->stage->snapshot, game->carted->id, true);
    stage_news(game->stage, "the cart comes for bin %" PRIu64, game->carted->id);
}

static void cart_leaves(Colony *game) {
    stage_news(game->stage, "the cart empties bin %" PRIu64, game->carted->id);
    snapshot_claim(&game->stage->snapshot, game->carted->id, false);
    game->carted->amount = 0;
    game->carted = NULL;
}

static void rumble(Colony *game) {
    Snapshot *snapshot = &game->stage->snapshot;
    game->is_rumbling = true;
    game->rockfall = random_cell(game, mine.width);
    thk_value place = cell_value(snapshot, game->rockfall);
    snapshot_broadcast(snapshot, "rumble", place, RUMBLE_RADIUS,
                       SNAPSHOT_MAP(snapshot, thk_pair("under", place)));
}

static void roof_falls(Colony *game) {
    game->is_rumbling = false;
    for (Thing *hauler = game->things; hauler < game->things + MAX_THINGS; hauler++) {
        if (hauler->kind != HAULER ||
            cell_distance(hauler->body.cell, game->rockfall) > ROCKFALL_RADIUS)
            continue;
        stage_news(game->stage, "hauler %" PRIu64 " dies in a rockfall", hauler->id);
        spill(game, hauler);
        orders_forget(&game->stage->orders, hauler->id);
        *hauler = (Thing){0};
        game->deaths++;
    }
}

static void add_hauler(Colony *game) { add_thing(game, HAULER, grid_find(&mine, '+'), WOOD, 0); }

static void begin(void *state, Stage *stage) {
    Colony *game = state;
    game->stage = stage;
    for (int i = 0; i < BINS; i++)
        add_thing(game, BIN, grid_find(&mine, (char)('1' + i)), (Good)(i % GOODS), 0);
    for (int i = 0; i < HAULERS; i++) add_hauler(game);
    post_jobs(game, HAULERS);
}

static void step(void *state) {
    Colony *game = state;
    const uint64_t tick = game->stage->tick + 1;
    if (tick % JOB_PERIOD == 0 && count_things(game, JOB) < MAX_JOBS) post_jobs(game, 1);
    if (tick % ARRIVAL_PERIOD == 0 && count_things(game, HAULER) < HAULERS) add_hauler(game);
    if ((tick + CART_TIME) % CART_PERIOD == 0) cart_arrives(game);
    if (tick % CART_PERIOD == 0) cart_leaves(game);
    if ((tick + WARNING_TIME) % ROCKFALL_PERIOD == 0) rumble(game);
    if (tick % ROCKFALL_PERIOD == 0) roof_falls(game);
}

static void claim_changed(void *game, Claim claim) {
    Thing *thing = find_thing(game, claim.entity);
    int amount = claim.amount ? claim.amount : 1;
    if (thing) thing->reserved += claim.held ? amount : -amount;
}

/* ---- What Thicket is told ---- */

static void describe(const void *state, Snapshot *snapshot) {
    const Colony *game = state;
    for (const Thing *thing = game->things; thing < game->things + MAX_THINGS; thing++) {
        if (thing->kind == NOTHING) continue;
        snapshot_entity(snapshot, thing->id);
        snapshot_set(snapshot, "pos", cell_value(snapshot, thing->body.cell));
        snapshot_set(snapshot, "good", thk_string(good_names[thing->good]));
        snapshot_set(snapshot, "amount", thk_int(thing->amount));
        if (thing->kind == HAULER) snapshot_set(snapshot, "tree", thk_string("hauler"));
        if (thing->kind == STACK) snapshot_tag(snapshot, "stack");
        if (thing->kind != BIN) continue;
        snapshot_tag(snapshot, "bin");
        snapshot_set(snapshot, "space", thk_int(BIN_SIZE - thing->amount));
    }
}

/* ---- What the viewer sees ---- */

static void draw_rumble(const Colony *game, Canvas *canvas) {
    for (Cell cell = {0, 0}; cell.y < mine.height; cell.y++) {
        for (cell.x = 0; cell.x < mine.width; cell.x++) {
            if (grid_is_open(&mine, cell) && cell_distance(cell, game->rockfall) <= ROCKFALL_RADIUS)
                cell_draw(canvas, cell, RED, "::");
        }
    }
}

static void draw_goods(const Colony *game, const Thing *thing, Canvas *canvas) {
    char glyphs[32];
    Ink ink = thing == game->carted ? ALERT : good_inks[thing->good];
    const char initial = *good_names[thing->good];
    if (thing->kind == STACK) {
        snprintf(glyphs, sizeof glyphs, "%c%c", initial, thing->reserved ? '*' : ' ');
    } else {
        snprintf(glyphs, sizeof glyphs, "[%c%d]", initial, thing->amount);
        canvas_write(canvas, ROSTER_LEFT, MAP_TOP + HAULERS + 2 + (int)thing->id, ink,
                     "%" PRIu64 " %-5s %2d %8d", thing->id, good_names[thing->good], thing->amount,
                     thing->reserved);
    }
    cell_draw(canvas, thing->body.cell, ink, glyphs);
}

static void draw(const void *state, Canvas *canvas) {
    const Colony *game = state;
    int x = canvas_write(canvas, 0, 0, BOLD, "The colony");
    canvas_write(canvas, x, 0, PLAIN, "   jobs open %d   done %d   haulers lost %d",
                 count_things(game, JOB), game->jobs_done, game->deaths);
    grid_draw(&mine, canvas,
              "H hauler   w wood   s stone   o ore   * claimed   [] bin   :: rockfall");
    if (game->is_rumbling) draw_rumble(game, canvas);
    canvas_write(canvas, ROSTER_LEFT, MAP_TOP + HAULERS + 2, FAINT, "bin    has reserved");
    for (const Thing *thing = game->things; thing < game->things + MAX_THINGS; thing++) {
        if (thing->kind == STACK || thing->kind == BIN) draw_goods(game, thing, canvas);
    }
    int row = MAP_TOP;
    canvas_write(canvas, ROSTER_LEFT, row++, FAINT, "who has action");
    for (const Thing *hauler = game->things; hauler < game->things + MAX_THINGS; hauler++) {
        if (hauler->kind != HAULER) continue;
        const char glyphs[] = {'H', hauler->amount ? *good_names[hauler->good] : '\0', '\0'};
        cell_draw(canvas, hauler->body.cell, BLUE, glyphs);
        roster_draw(canvas, row++, game->stage, BLUE, 'H', hauler->id,
                    hauler->amount ? good_inks[hauler->good] : FAINT, hauler->amount);
    }
}

const Game colony_game = {
    .name = "colony",
    .summary = "Haulers take jobs from a queue, and reserve stacks and bins, in an unsafe mine.",
    .brain = colony_brain,
    .actions = actions,
    .state_size = sizeof(Colony),
    .begin = begin,
    .step = step,
    .claim_changed = claim_changed,
    .describe = describe,
    .draw = draw,
};
