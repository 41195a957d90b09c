/* What nodes and expressions work with while one block thinks. They write only that block and the
 * outbox, which settle.c turns into the tick's output once every block has thought. */
#ifndef THICKET_WORLD_TICK_H
#define THICKET_WORLD_TICK_H

#include "base/memory_limit.h"
#include "base/record.h"
#include "world/starts.h"
#include "world/world.h"

/* New arguments for an open ticket. */
typedef struct {
    uint64_t ticket;
    uint32_t action, argument_count;
    thk_value arguments[];
} Amend;

typedef struct {
    const Site *site;
    const char *message;
} Fault;

/* All keyed by agent id. */
typedef struct {
    Records cancels; /* of a ticket */
    Records starts;  /* of a Start */
    Records faults;  /* of a Fault */
    Records amends;  /* of an Amend */
    Records writes;  /* to shared values */
    Records signals;
    Records releases; /* of claims */
    Records requests; /* of a Holder, whose node has a `settle` hook */
} Outbox;

#define OUTBOX_PARTS(outbox)                                                                       \
    {                                                                                              \
        &(outbox)->cancels, &(outbox)->starts, &(outbox)->faults, &(outbox)->amends,               \
            &(outbox)->writes, &(outbox)->signals, &(outbox)->releases, &(outbox)->requests        \
    }

struct thk_tick {
    /* Copies from the block and the world, which save the hottest paths a load. */
    Lanes *words;
    Cell *cells;
    size_t width;
    const Entities *entities;
    Time now;

    /* The agents whose status is error. Nothing is ticked for them until a `catch` clears it. */
    Lanes error;
    Block *block;
    thk_world *world;
    Outbox *outbox;
    Arena *temporaries; /* until this block has thought */
    Arena *results;     /* until the next tick */
    Heap *buffers;      /* the workspace's */
    Values *locals;
    VECTOR(thk_value) claim_news; /* while settling: for the reply */
    struct Selection *selections; /* in the results; see selection.h */
    /* For the planner. The spares are made when first wanted, and belong to the workspace. */
    const Cell *plan_state;
    const bool *plan_state_is_absent; /* per cell; NULL if all have a value */
    struct Facts *facts, *spare_facts;
    struct Job *spare_job;
    struct SearchLog *search_log;
    uint64_t planning_work; /* done while thinking, in this tick */
    struct Tracer *tracer;  /* NULL unless a debugger watches an agent */
    bool is_silent;         /* interrupted actions close their tickets without a cancel */

    Starts starts;

    Lanes has_released;   /* a claim */
    size_t first_release; /* of this block's, in the outbox */
    Lanes has_spent;
    size_t fuel[LANE_COUNT];  /* what is left; set only for the lanes of `has_spent` */
    Fault faults[LANE_COUNT]; /* set only for the lanes of `error` */
};

struct thk_workspace {
    Tick tick;
    Arena temporaries, results;
    Heap buffers; /* holds the outbox, `departed`, and tables that last for one call */
    MemoryLimit limit;
    Outbox outbox;
    VECTOR(Values) locals;
    VECTOR(thk_rejection) rejections;
    size_t rejections_omitted;
    Records departed; /* the ids that this request has removed, if anything is to ask */
    bool notes_departures;
    bool is_full; /* the request is a whole snapshot */
};

/* Frees all that a stopped call may have left half changed. */
void workspace_recover(thk_workspace *workspace);
/* Forgets the last results. */
void workspace_clear(thk_workspace *workspace);
/* The same, and readies the workspace for `world`. */
void workspace_begin(thk_workspace *workspace, thk_world *world);

static inline Tick *tick_enter_block(thk_workspace *workspace, Block *block) {
    Tick *tick = &workspace->tick;
    tick->block = block;
    tick->words = block->words;
    tick->cells = block->cells;
    tick->width = block->width;
    tick->error = tick->has_released = tick->has_spent = 0;
    tick->first_release = workspace->outbox.releases.count;
    tick->is_silent = false;
    starts_clear(&tick->starts);
    return tick;
}

static inline Cell *tick_cells(const Tick *tick, uint32_t offset) {
    return tick->cells + offset * tick->width;
}

static inline uint64_t tick_agent_id(const Tick *tick, unsigned lane) {
    return tick->entities->ids[tick->block->slots[lane]];
}

/* A field's values from lane 0's on, if these lanes' lie side by side in its column. */
static inline const Cell *tick_column_run(const Tick *tick, uint32_t offset, size_t width,
                                          Lanes lanes) {
    const Cell *column = tick->entities->columns[offset];
    if (!column || (lanes & tick->block->strays)) return NULL;
    return column + (size_t)tick->block->base * width;
}

/* Gives these agents the status error. `message` must last until the block has thought, and
 * `site` until the tick is settled. */
void tick_fail(Tick *tick, Lanes lanes, const Site *site, const char *message);
/* Tells the game of an error. `message` is copied. */
void outbox_add_fault(Tick *tick, uint64_t agent, const Site *site, const char *message);
/* Tells the game of these lanes' errors. */
void tick_post_faults(Tick *tick, Lanes lanes);
/* Gives the agent the error for having no fuel left. */
void tick_run_dry(Tick *tick, unsigned lane, const Site *site);

/* Uses up an agent's fuel. False, with the error given, if there is not enough. */
static inline bool tick_spend(Tick *tick, unsigned lane, size_t fuel, const Site *site) {
    size_t left = has_lane(tick->has_spent, lane) ? tick->fuel[lane] : FUEL_PER_THINK;
    tick->has_spent |= lane_bit(lane);
    tick->fuel[lane] = left - fuel;
    if (UNLIKELY(fuel > left)) tick_run_dry(tick, lane, site);
    return fuel <= left;
}

/* Returns the lanes that had enough. */
static inline Lanes tick_spend_each(Tick *tick, Lanes lanes, size_t fuel, const Site *site) {
    FOR_EACH_LANE (lane, lanes) tick_spend(tick, lane, fuel, site);
    return lanes & ~tick->error;
}

/* Pays for copying or comparing all of `value`. */
static inline bool tick_spend_on(Tick *tick, unsigned lane, const Type *type, const Cell *value,
                                 const Site *site) {
    return !type->is_object ||
           tick_spend(tick, lane, object_weight(type, value->object, FUEL_PER_THINK), site);
}

/* The agent's next random bits. */
static inline uint64_t tick_draw(Tick *tick, unsigned lane) {
    uint64_t draws = ++tick_cells(tick, CELL_DRAWS)[lane].bits;
    uint64_t stream = scramble(scramble(tick->world->def.seed) ^ tick_agent_id(tick, lane));
    return scramble(stream + draws * GOLDEN_RATIO_64);
}

/* At least 0 and below 1. */
static inline double tick_draw_fraction(Tick *tick, unsigned lane) {
    return (double)(int64_t)(tick_draw(tick, lane) >> 11) * 0x1p-53;
}

static inline uint64_t tick_draw_below(Tick *tick, unsigned lane, uint64_t bound) {
    return (uint64_t)((unsigned __int128)tick_draw(tick, lane) * bound >> 64);
}

/* ---- settle.c ---- */

void settle(thk_world *world, thk_workspace *workspace, thk_tick_output *output);

#endif
