/* A wide block is up to 16 blocks of one tree that think together. Each node is then called once
 * for 1,024 lanes, which saves most of the calls and most of the mispredicted branches.
 *
 * A wide block exists only during its think. The agents' state stays in their own blocks, and each
 * block has a Tick of its own. So any work can also be done block by block, with the code for 64
 * lanes. That is how a wide block runs the nodes and expressions that have no wide code, and all
 * that is rare, such as an interruption. Lane n of the wide block is lane n % 64 of block n / 64.
 *
 * This file has the wide forms of the types and functions that a node's tick uses. wide_names.h
 * gives them the usual names. Only the files named wide_*.c may include it, because they are
 * compiled for AVX2. */
#ifndef THICKET_EVAL_WIDE_BLOCK_H
#define THICKET_EVAL_WIDE_BLOCK_H

#include "eval/life_cycle.h"
#include "eval/wide_lanes.h"
#include "state/dependencies.h"
#include "state/random.h"

/* One cell for each lane. The cell of a lane in block n is at the address
 * `origin + starts[n] + lane * sizeof(Cell)`. */
typedef struct {
    uintptr_t origin;
    const uintptr_t *starts;
} WideCells;

/* Only for a type that takes one cell, and is neither an object nor an entity. */
typedef struct {
    WideCells cells;
    WideLanes valid;
} WideValues;

typedef struct {
    WideLanes yes, valid;
} WideTruth;

typedef struct {
    WideLanes success, running;
} WideOutcome;

/* A member that has the name of a member of Tick has the same meaning. */
typedef struct {
    struct {
        WideLanes lanes;
    } errors;
    WideLanes noncontiguous;
    WideLanes entered_running; /* the running bits of `entered`, from before its tick */
    WideLanes listed;          /* the lanes of `list` */
    /* Of the node that is being ticked. They return to the blocks when its tick ends. */
    WideLanes *flags;
    struct {
        size_t width;
    } cursor;
    Time now;
    Tick *blocks;
    Lanes *words[WIDE_BLOCKS];
    /* The `starts` of WideCells: for the blocks' own cells, for a column, and for 64 cells that all
     * blocks share. */
    uintptr_t cell_starts[WIDE_BLOCKS], column_starts[WIDE_BLOCKS], shared_starts[WIDE_BLOCKS];
    const Node *entered; /* the node whose tick began last */
    /* The last lanes that an operator has listed. The next operator often has the same. */
    uint16_t *list_end, list[WIDE_LIST_SIZE];
} WideTick;

struct WideNodeCode {
    WideOutcome (*tick)(WideTick *tick, const Node *node, WideLanes lanes);
};

struct WideOperatorCode {
    WideValues (*eval)(WideTick *tick, const Expr *expr, WideLanes lanes, Cell *out);
    WideTruth (*test)(WideTick *tick, const Expr *expr, WideLanes lanes);
};

/* ---- Cells ---- */

static inline Cell *wide_cell(WideCells cells, size_t lane) {
    return (Cell *)(cells.origin + cells.starts[lane / LANE_COUNT] + lane * sizeof(Cell));
}

/* The item of `starts` for a block whose first cell is at `origin + bytes`. It may wrap around. */
static inline uintptr_t wide_block_start(size_t block, uintptr_t bytes) {
    return bytes - block * LANE_COUNT * sizeof(Cell);
}

/* `buffer` has a cell for each lane of the wide block. */
static inline WideCells wide_cells_in(Cell *buffer) {
    static const uintptr_t starts[WIDE_BLOCKS];
    return (WideCells){(uintptr_t)buffer, starts};
}

static inline WideCells wide_tick_cells(const WideTick *tick, uint32_t offset) {
    return (WideCells){(uintptr_t)offset * LANE_COUNT * sizeof(Cell), tick->cell_starts};
}

static inline WideCells wide_node_cells(const WideTick *tick, const Node *node, uint32_t nth) {
    return wide_tick_cells(tick, node->cell + nth);
}

/* ---- Words ---- */

static inline WideLanes wide_word(const WideTick *tick, size_t word) {
    return wide_lanes_gather(tick->words, word);
}

static inline WideLanes wide_running(const WideTick *tick, const Node *node) {
    return node == tick->entered ? tick->entered_running : wide_word(tick, node->word);
}

static inline WideLanes wide_node_begin(WideTick *tick, const Node *node) {
    tick->entered = node;
    return tick->entered_running = wide_word(tick, node->word);
}

static inline void wide_node_end(WideTick *tick, const Node *node, WideLanes before,
                                 WideLanes after) {
    tick->entered = NULL;
    /* A reset may have cleared the bits during the tick. */
    if (wide_has_any(before ^ after) || node->reset_word)
        wide_lanes_scatter(tick->words, node->word, after);
}

/* Only for the node that is being ticked. */
static inline WideLanes *wide_node_flag(const WideTick *tick, const Node *node, size_t flag) {
    (void)node;
    return &tick->flags[flag];
}

static inline WideLanes *wide_take_masks(WideTick *tick, size_t count) {
    char *memory = scratch_take(tick->blocks->temporaries, (count + 1) * sizeof(WideLanes));
    return (WideLanes *)(memory + -(uintptr_t)memory % _Alignof(WideLanes));
}

/* ---- Work that is done block by block ---- */

/* Runs `statement` for each block that has some of `lanes`. The statement can use `block`, which is
 * the block's index, `block_tick` and `block_lanes`. Its temporaries are freed, so that a wide
 * block needs no more of them than a single block. */
#define FOR_EACH_BLOCK(tick, lanes, statement)                                                     \
    do {                                                                                           \
        TemporariesMark mark = tick_mark_temporaries((tick)->blocks);                              \
        FOR_EACH_LANE (block, wide_lanes_blocks(lanes)) {                                          \
            Tick *block_tick = &(tick)->blocks[block];                                             \
            Lanes block_lanes = (lanes)[block];                                                    \
            mark.errors = block_tick->errors.lanes;                                                \
            statement;                                                                             \
            if (UNLIKELY(block_tick->errors.lanes != mark.errors))                                 \
                (tick)->errors.lanes[block] = block_tick->errors.lanes;                            \
            tick_free_temporaries(block_tick, &mark);                                              \
        }                                                                                          \
    } while (0)

ALWAYS_INLINE WideLanes wide_by_block(BlockFunction *function, WideTick *tick, const Node *node,
                                      WideLanes lanes) {
    WideLanes result = {0};
    if (wide_has_any(lanes))
        FOR_EACH_BLOCK(tick, lanes, result[block] = function(block_tick, node, block_lanes));
    return result;
}

WideOutcome wide_call_by_block(WideTick *tick, const Node *node, WideLanes lanes);
/* Calls the wide code of a node that has flags, or that needs node_begin_visit. */
WideOutcome wide_call_with_memory(WideTick *tick, const Node *node, WideLanes lanes);

static inline WideOutcome wide_node_call(WideTick *tick, const Node *node, WideLanes lanes) {
    bool has_memory = node->flags.count | node->visit_word | node->reset_word;
    return (!node->wide  ? wide_call_by_block
            : has_memory ? wide_call_with_memory
                         : node->wide->tick)(tick, node, lanes);
}

void wide_node_clean_up(WideTick *tick, const Node *node, WideLanes lanes);
void wide_node_interrupt_running(WideTick *tick, const Node *node, WideLanes lanes);
void wide_tick_fail(WideTick *tick, WideLanes lanes, const Site *site, const char *message);
WideLanes wide_tick_spend_each(WideTick *tick, WideLanes lanes, size_t fuel, const Site *site);

static inline double wide_tick_random_fraction(WideTick *tick, size_t lane) {
    return tick_random_fraction(&tick->blocks[lane / LANE_COUNT], lane % LANE_COUNT);
}

/* ---- wide_expressions.c ---- */

WideValues wide_expr_eval(WideTick *tick, const Expr *expr, WideLanes lanes, Cell *out);
WideTruth wide_expr_test(WideTick *tick, const Expr *expr, WideLanes lanes);

#endif
