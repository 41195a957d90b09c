/* Haulers in a mine. This file has the actions and the rules, and colony.brain has the decisions.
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
    MAX_ENTITIES = 128,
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
static const Style good_inks[GOODS] = {GREEN, BOLD, YELLOW};

typedef enum { NOTHING, HAULER, STACK, BIN, JOB } Kind;

typedef struct {
    Kind kind;
    uint64_t id;
    Walker body;
    Good good;
    int amount;   /* carried, stacked, stored or asked for */
    int reserved; /* by haulers: room in a bin, or 1 for a stack */
} Entity;

typedef struct {
    GameContext *context;
    Entity entities[MAX_ENTITIES]; /* the bins come first */
    uint64_t last_id;
    Entity *carted; /* the bin that the game has claimed, or NULL */
    bool is_rumbling;
    Cell rockfall;
    int jobs_done, deaths;
} Colony;

/* NULL if it has left the game. */
static Entity *find_entity(Colony *game, uint64_t id) {
    for (Entity *entity = game->entities; id && entity < game->entities + MAX_ENTITIES; entity++) {
        if (entity->id == id) return entity;
    }
    return NULL;
}

static int count_entities(const Colony *game, Kind kind) {
    int count = 0;
    for (int i = 0; i < MAX_ENTITIES; i++) count += game->entities[i].kind == kind;
    return count;
}

/* Gives its id. There is always room, since each stack or load is for one job. */
static uint64_t add_entity(Colony *game, Kind kind, Cell cell, Good good, int amount) {
    Entity *entity = game->entities;
    while (entity->kind != NOTHING) entity++;
    *entity =
        (Entity){kind, ++game->last_id, {cell, .ticks_per_step = PACE}, good, .amount = amount};
    return entity->id;
}

/* ---- The actions ---- */

static Progress move_to(void *state, const Order *order) {
    Colony *game = state;
    return grid_walk(&mine, &find_entity(game, order->agent)->body, game->context->tick,
                     cell_of(order->arguments[0]), 1);
}

static Progress pick_up(void *state, const Order *order) {
    Colony *game = state;
    if (order->age < LIFT_TIME) return RUNNING;
    Entity *hauler = find_entity(game, order->agent),
           *stack = find_entity(game, order->arguments[0].entity);
    const Entity *job = find_entity(game, order->arguments[1].entity);
    if (!stack || !job || stack->amount < job->amount)
        return orders_fail_with(&game->context->orders, "it is gone");
    hauler->good = stack->good;
    hauler->amount = job->amount;
    stack->amount -= job->amount;
    if (stack->amount == 0) *stack = (Entity){0};
    return SUCCEEDED;
}

static Progress put_down(void *state, const Order *order) {
    Colony *game = state;
    if (order->age < LIFT_TIME) return RUNNING;
    Entity *hauler = find_entity(game, order->agent),
           *bin = find_entity(game, order->arguments[0].entity),
           *job = find_entity(game, order->arguments[1].entity);
    if (!job) return orders_fail_with(&game->context->orders, "that job is done");
    if (bin->amount + hauler->amount > BIN_SIZE)
        return orders_fail_with(&game->context->orders, "the bin is full");
    game_log(game->context, "hauler %" PRIu64 " finishes job %" PRIu64 ": %d %s in bin %" PRIu64,
             hauler->id, job->id, hauler->amount, good_names[hauler->good], bin->id);
    bin->amount += hauler->amount;
    hauler->amount = 0;
    *job = (Entity){0};
    game->jobs_done++;
    return SUCCEEDED;
}

static void spill(Colony *game, Entity *hauler) {
    if (hauler->amount) add_entity(game, STACK, hauler->body.cell, hauler->good, hauler->amount);
    hauler->amount = 0;
}

static Progress drop(void *game, const Order *order) {
    spill(game, find_entity(game, order->agent));
    return SUCCEEDED;
}

/* Runs towards the entrance, until the roof has fallen. */
static Progress flee(void *state, const Order *order) {
    Colony *game = state;
    Walker *body = &find_entity(game, order->agent)->body;
    if (cell_distance(body->cell, cell_of(order->arguments[0])) <= RUMBLE_RADIUS)
        grid_walk(&mine, body, game->context->tick, grid_find(&mine, '+'), 0);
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
        cell.x = game_random(game->context, width);
        cell.y = game_random(game->context, mine.height);
    } while (!grid_is_open(&mine, cell));
    return cell;
}

/* Digs up a stack, and gives a job for the queue. Ore is urgent. */
static thk_value dig(Colony *game) {
    Good good = (Good)game_random(game->context, GOODS);
    int amount = loads[good];
    add_entity(game, STACK, random_cell(game, DIGGINGS_WIDTH), good, amount);
    uint64_t job = add_entity(game, JOB, (Cell){0, 0}, good, amount);
    game_log(game->context, "job %" PRIu64 " is posted: %d %s", job, amount, good_names[good]);
    return SNAPSHOT_MAP(&game->context->snapshot, thk_pair("item", thk_uint(job)),
                        thk_pair("priority", thk_int(good == ORE)));
}

static void post_jobs(Colony *game, int count) {
    thk_value jobs[MAX_JOBS];
    for (int i = 0; i < count; i++) jobs[i] = dig(game);
    Snapshot *snapshot = &game->context->snapshot;
    snapshot_global(snapshot, "jobs", snapshot_array(snapshot, jobs, (size_t)count));
}

/* The game claims the fullest bin, which turns away the haulers that are heading for it. */
static void cart_arrives(Colony *game) {
    game->carted = game->entities;
    for (Entity *bin = game->entities; bin < game->entities + BINS; bin++) {
        if (bin->amount > game->carted->amount) game->carted = bin;
    }
    snapshot_claim(&game->context->snapshot, game->carted->id, true);
    game_log(game->context, "the cart comes for bin %" PRIu64, game->carted->id);
}

static void cart_leaves(Colony *game) {
    game_log(game->context, "the cart empties bin %" PRIu64, game->carted->id);
    snapshot_claim(&game->context->snapshot, game->carted->id, false);
    game->carted->amount = 0;
    game->carted = NULL;
}

static void rumble(Colony *game) {
    Snapshot *snapshot = &game->context->snapshot;
    game->is_rumbling = true;
    game->rockfall = random_cell(game, mine.width);
    thk_value place = cell_value(snapshot, game->rockfall);
    snapshot_broadcast(snapshot, "rumble", place, RUMBLE_RADIUS,
                       SNAPSHOT_MAP(snapshot, thk_pair("under", place)));
}

static void roof_falls(Colony *game) {
    game->is_rumbling = false;
    for (Entity *hauler = game->entities; hauler < game->entities + MAX_ENTITIES; hauler++) {
        if (hauler->kind != HAULER ||
            cell_distance(hauler->body.cell, game->rockfall) > ROCKFALL_RADIUS)
            continue;
        game_log(game->context, "hauler %" PRIu64 " dies in a rockfall", hauler->id);
        spill(game, hauler);
        orders_forget(&game->context->orders, hauler->id);
        *hauler = (Entity){0};
        game->deaths++;
    }
}

static void add_hauler(Colony *game) { add_entity(game, HAULER, grid_find(&mine, '+'), WOOD, 0); }

static void begin(void *state, GameContext *context) {
    Colony *game = state;
    game->context = context;
    for (int i = 0; i < BINS; i++)
        add_entity(game, BIN, grid_find(&mine, (char)('1' + i)), (Good)(i % GOODS), 0);
    for (int i = 0; i < HAULERS; i++) add_hauler(game);
    post_jobs(game, HAULERS);
}

static void step(void *state) {
    Colony *game = state;
    const uint64_t tick = game->context->tick + 1;
    if (tick % JOB_PERIOD == 0 && count_entities(game, JOB) < MAX_JOBS) post_jobs(game, 1);
    if (tick % ARRIVAL_PERIOD == 0 && count_entities(game, HAULER) < HAULERS) add_hauler(game);
    if ((tick + CART_TIME) % CART_PERIOD == 0) cart_arrives(game);
    if (tick % CART_PERIOD == 0) cart_leaves(game);
    if ((tick + WARNING_TIME) % ROCKFALL_PERIOD == 0) rumble(game);
    if (tick % ROCKFALL_PERIOD == 0) roof_falls(game);
}

static void claim_changed(void *game, Claim claim) {
    Entity *entity = find_entity(game, claim.entity);
    int amount = claim.amount ? claim.amount : 1;
    if (entity) entity->reserved += claim.held ? amount : -amount;
}

/* ---- What Thicket is told ---- */

static void describe(const void *state, Snapshot *snapshot) {
    const Colony *game = state;
    for (const Entity *entity = game->entities; entity < game->entities + MAX_ENTITIES; entity++) {
        if (entity->kind == NOTHING) continue;
        snapshot_entity(snapshot, entity->id);
        snapshot_set(snapshot, "pos", cell_value(snapshot, entity->body.cell));
        snapshot_set(snapshot, "good", thk_string(good_names[entity->good]));
        snapshot_set(snapshot, "amount", thk_int(entity->amount));
        if (entity->kind == HAULER) snapshot_set(snapshot, "tree", thk_string("hauler"));
        if (entity->kind == STACK) snapshot_tag(snapshot, "stack");
        if (entity->kind != BIN) continue;
        snapshot_tag(snapshot, "bin");
        snapshot_set(snapshot, "space", thk_int(BIN_SIZE - entity->amount));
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

static void draw_goods(const Colony *game, const Entity *entity, Canvas *canvas) {
    char glyphs[32];
    Style style = entity == game->carted ? ALERT : good_inks[entity->good];
    const char initial = *good_names[entity->good];
    if (entity->kind == STACK) {
        snprintf(glyphs, sizeof glyphs, "%c%c", initial, entity->reserved ? '*' : ' ');
    } else {
        snprintf(glyphs, sizeof glyphs, "[%c%d]", initial, entity->amount);
        canvas_write(canvas, AGENT_LIST_LEFT, MAP_TOP + HAULERS + 2 + (int)entity->id, style,
                     "%" PRIu64 " %-5s %2d %8d", entity->id, good_names[entity->good],
                     entity->amount, entity->reserved);
    }
    cell_draw(canvas, entity->body.cell, style, glyphs);
}

static void draw(const void *state, Canvas *canvas) {
    const Colony *game = state;
    int x = canvas_write(canvas, 0, 0, BOLD, "The colony");
    canvas_write(canvas, x, 0, PLAIN, "   jobs open %d   done %d   haulers lost %d",
                 count_entities(game, JOB), game->jobs_done, game->deaths);
    grid_draw(&mine, canvas,
              "H hauler   w wood   s stone   o ore   * claimed   [] bin   :: rockfall");
    if (game->is_rumbling) draw_rumble(game, canvas);
    canvas_write(canvas, AGENT_LIST_LEFT, MAP_TOP + HAULERS + 2, FAINT, "bin    has reserved");
    for (const Entity *entity = game->entities; entity < game->entities + MAX_ENTITIES; entity++) {
        if (entity->kind == STACK || entity->kind == BIN) draw_goods(game, entity, canvas);
    }
    int row = MAP_TOP;
    canvas_write(canvas, AGENT_LIST_LEFT, row++, FAINT, "who has action");
    for (const Entity *hauler = game->entities; hauler < game->entities + MAX_ENTITIES; hauler++) {
        if (hauler->kind != HAULER) continue;
        const char glyphs[] = {'H', hauler->amount ? *good_names[hauler->good] : '\0', '\0'};
        cell_draw(canvas, hauler->body.cell, BLUE, glyphs);
        agent_list_draw(canvas, row++, game->context, BLUE, 'H', hauler->id,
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
