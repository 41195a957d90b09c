/* What nodes and expressions work with while one block thinks. They write that block and the
 * outbox, which engine/settle.c turns into the tick's output. world_view.h says what else they can
 * reach. */
#ifndef THICKET_STATE_TICK_H
#define THICKET_STATE_TICK_H

#include "base/fuel.h"
#include "base/id_sort.h"
#include "base/memory_limit.h"
#include "state/outbox.h"
#include "state/starts.h"
#include "state/world.h"

/* The block that is thinking. The other members are copies from it, which save a load. */
typedef struct {
    Lanes *words;
    Cell *cells;
    size_t width;
    Block *block;
    bool has_reload_notes;
    bool is_indirect;                  /* nodes are ticked through node_tick_indirectly */
    struct Dependencies *dependencies; /* NULL unless the think is recorded: see dependencies.h */
} BlockCursor;

/* What the current block has decided, beside the records that are in the outbox already. */
typedef struct {
    bool is_silent;   /* interrupted actions close their tickets without a cancel */
    bool defers_vars; /* changes to vars go to the outbox too, where a reload collects them */
    Starts starts;
    Lanes has_released;   /* the lanes that have released a claim */
    size_t first_release; /* if there are any: the index in the outbox of the first */
} BlockOutput;

/* The planner's state in one workspace. The spare objects are created when they are first
 * needed. */
typedef struct {
    const Cell *state;
    const bool *state_is_absent; /* per cell; NULL if all have a value */
    struct Facts *facts, *spare_facts;
    struct PlanJob *spare_job;
    struct SearchLog *search_log;
    struct FirstTries *first_tries;
    uint64_t work; /* done while thinking, in this tick */
} TickPlanning;

/* Work that one agent has done, and that later agents of the same tick can reuse. */
typedef struct {
    IdMap entries;                         /* see tick_cache.h */
    struct FilteredGroup *filtered_groups; /* in the results; see filter_cache.h */
    size_t kept_cells;                     /* of the lists in `entries`; see shared_results.c */
    struct ChoiceProgress *held_choices;   /* see claim_choices.h */
} TickCache;

struct thk_tick {
    BlockCursor cursor;
    /* The members from here to `errors` are the same for all blocks. */
    const Entities *entities;
    Time now;
    const WorldView *world;
    MutableParts shared;
    Outbox *outbox;
    Arena *temporaries; /* freed when this block has thought */
    Arena *results;     /* freed when the next tick begins */
    Heap *buffers;      /* the workspace's */
    Values *locals;
    TickPlanning *planning;
    TickCache *cache;
    bool is_thinking;      /* so no field, global, shared value or tag changes */
    struct Tracer *tracer; /* NULL unless a debugger watches an agent */
    Errors errors;
    Fuel fuel;
    BlockOutput output;
    VECTOR(thk_value) claim_reports; /* while settling: for the reply */
};

/* Whether to use a way of thinking that gives the same replies. Only tests force a choice. */
typedef enum { CHOOSE_BY_COST, CHOOSE_NEVER, CHOOSE_ALWAYS } Choice;

struct thk_workspace {
    Tick tick;
    thk_world *world; /* for the phases before and after thinking; a Tick does not lead here */
    Arena temporaries, results;
    Heap buffers; /* holds the outbox, `removed_ids`, and tables that last for one call */
    MemoryLimit limit;
    Outbox outbox;
    TickPlanning planning;
    TickCache cache;
    Tick *block_ticks; /* one for each block of a wide block; NULL until they are needed */
    VECTOR(Values) locals;
    VECTOR(thk_rejection) rejections;
    size_t rejections_omitted;
    IdRecords removed_ids; /* the ids that this request has removed, if `records_removed_ids` */
    bool records_removed_ids;
    bool is_full; /* the request is a whole snapshot */
    thk_workers workers;
    VECTOR(thk_workspace *) worker_workspaces; /* see engine/workers.h */
    bool has_worker_results;                   /* the outbox may point into those workspaces */
    Choice sleep_choice, wide_choice;
};

static inline void tick_set_block(Tick *tick, Block *block) {
    tick->cursor.block = block;
    tick->cursor.words = block->words;
    tick->cursor.cells = block->cells;
    tick->cursor.width = block->width;
    tick->cursor.is_indirect = tick->cursor.has_reload_notes = block->reload_notes != NULL;
    tick->cursor.dependencies = NULL;
    tick->errors.lanes = tick->output.has_released = tick->fuel.has_spent = 0;
    tick->output.is_silent = tick->output.defers_vars = false;
    starts_clear(&tick->output.starts);
}

static inline Tick *tick_enter_block(thk_workspace *workspace, Block *block) {
    tick_set_block(&workspace->tick, block);
    return &workspace->tick;
}

static inline Cell *tick_cells(const Tick *tick, uint32_t offset) {
    return tick->cursor.cells + offset * tick->cursor.width;
}

/* All lanes' values of a var that the tree uses, or of a node's memory. */
static inline Cell *tick_variable_cells(const Tick *tick, const Variable *variable) {
    return tick_cells(tick, tree_variable(tick->cursor.block->tree, variable)->offset);
}

static inline uint64_t tick_agent_id(const Tick *tick, unsigned lane) {
    return tick->entities->ids[tick->cursor.block->slots[lane]];
}

/* Any variable, as the agent in this lane sees it. */
static inline const Cell *tick_value(const Tick *tick, const Variable *variable, unsigned lane) {
    const Block *block = tick->cursor.block;
    return variable->storage == STORAGE_BLOCK
               ? block_read(block, tick->entities, variable, lane)
               : view_value(tick->world, variable, block->slots[lane]);
}

/* Returns a field's values as an array that is indexed by lane. Returns NULL if the column is not
 * dense, or if one of these lanes is noncontiguous. */
static inline const Cell *tick_column_run(const Tick *tick, uint32_t offset, size_t width,
                                          Lanes lanes) {
    const Cell *column = tick->entities->columns[offset];
    if (!column || (lanes & tick->cursor.block->noncontiguous)) return NULL;
    return column + (size_t)tick->cursor.block->base * width;
}

/* Gives these agents the status error. `message` must last until the block has thought, and
 * `site` until the tick is settled. */
void tick_fail(Tick *tick, Lanes lanes, const Site *site, const char *message);
/* Adds an error to the reply. `message` is copied. */
void outbox_add_fault(Tick *tick, uint64_t agent, const Site *site, const char *message);
/* Adds the errors of these lanes to the reply. */
void tick_report_errors(Tick *tick, Lanes lanes);
/* Gives the agent the error for having no fuel left. */
void tick_out_of_fuel(Tick *tick, unsigned lane, const Site *site);

/* Spends an agent's fuel. If there is not enough, gives the agent an error and returns false. */
static inline bool tick_spend(Tick *tick, unsigned lane, size_t fuel, const Site *site) {
    bool has_enough = fuel_take(&tick->fuel, lane, fuel);
    if (UNLIKELY(!has_enough)) tick_out_of_fuel(tick, lane, site);
    return has_enough;
}

/* Spends the fuel of each lane. Returns the lanes that had enough. */
static inline Lanes tick_spend_each(Tick *tick, Lanes lanes, size_t fuel, const Site *site) {
    FOR_EACH_LANE (lane, lanes) tick_spend(tick, lane, fuel, site);
    return lanes & ~tick->errors.lanes;
}

/* Spends the fuel for copying or comparing all of `value`. */
static inline bool tick_spend_on(Tick *tick, unsigned lane, const Type *type, const Cell *value,
                                 const Site *site) {
    return !type->is_object ||
           tick_spend(tick, lane, object_deep_size(type, value->object, FUEL_PER_THINK), site);
}

#endif
