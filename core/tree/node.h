/* Nodes, and the life cycle that the engine keeps for all of them.
 *
 * A node's tick takes the lanes that reached it and says which succeeded and which are running.
 * The rest failed, unless they are in the tick's `error`. The engine keeps the running bits,
 * passes errors up, interrupts the children of a node that ends, and clears declared memory. */
#ifndef THICKET_TREE_NODE_H
#define THICKET_TREE_NODE_H

#include "world/convert.h"
#include "world/tick.h"

typedef struct {
    Lanes success, running;
} Outcome;

typedef Outcome (*NodeTick)(Tick *tick, const Node *node, Lanes lanes);

/* A piece of a node's memory per agent. A flag is one bit, has no type, and starts clear. A cell
 * starts at its default; but one that lasts only while the node runs, and is no object, holds
 * anything until the node sets it on entry. */
typedef struct {
    const char *name;
    Lifetime lifetime;
    const Type *type;
} Slot;

typedef enum {
    CHILDREN_NONE,
    CHILDREN_BODY,          /* one, or several that run as a sequence */
    CHILDREN_OPTIONAL_BODY, /* the same, or none */
    CHILDREN_LIST,          /* one or more */
    CHILDREN_OPTIONAL_LIST,
    CHILDREN_TWO,
    CHILDREN_PARTS /* one or more of its type's `parts`, and nothing else */
} ChildShape;

enum { MAX_FIXED_SLOTS = 4 };

/* The statuses that a node may give, as far as the compiler can tell. */
enum { MAY_SUCCEED = 1, MAY_FAIL = 2, MAY_RUN = 4 };

typedef struct Building Building;

/* An entry of the registry. */
typedef struct {
    const char *signature; /* in the brain's own syntax */
    const char *help;
    const char *example; /* the body of a tree, for the reference */
    NodeTick tick;
    ChildShape children;
    bool is_tidy;       /* when it succeeds or fails, no child is running and its flags are clear */
    bool is_concurrent; /* several children may be running at once */
    bool waits;         /* it can be running while no child is */
    bool passes_success; /* when its running child succeeds, so does it */
    bool binds_names;    /* `prepare` gives its children names, without which they make no sense */
    uint8_t never;       /* the statuses that it cannot give */
    const char *parts;   /* the names of the parts that may stand in its braces, between spaces */
    const char *whole;   /* if it is a part: where it belongs, for messages */
    Slot flags[MAX_FIXED_SLOTS], cells[MAX_FIXED_SLOTS]; /* `prepare` and `link` may add more */

    /* All optional. These two run when the brain is compiled, before and after the children are;
     * they return false once they have reported an error. */
    bool (*prepare)(Building *building);
    bool (*link)(Building *building);
    /* Runs when it is interrupted, while its children are as they were. */
    void (*before_interrupt)(Tick *tick, const Node *node, Lanes lanes);
    /* Runs after the children are interrupted, and before the node's memory is cleared. */
    void (*interrupt)(Tick *tick, const Node *node, Lanes lanes);
    void (*inspect)(Tick *tick, const Node *node, unsigned lane, WireMap *entry);
    /* Runs when the tick is settled, in id order, for each lane for which the node has asked. */
    void (*settle)(Tick *tick, const Node *node, unsigned lane);
    /* Whether the lane's memory, which an image gave, is such that its tick can rely on it. */
    bool (*is_sound)(const Tick *tick, const Node *node, unsigned lane);
    /* Warns of likely mistakes, once the whole tree is known. */
    void (*lint)(Report *report, const Node *node);
} NodeType;

struct thk_node {
    NodeTick tick;
    const Node *first, *next;
    const Expr **arguments; /* by parameter; NULL for an optional one that was left out */
    uint32_t word;          /* its running bits; its flags follow */
    uint32_t cell;          /* the offset of its first cell */
    bool needs_tidying;
    bool is_planned; /* an action that runs as a plan's step, whose needs the plan has seen to */
    bool has_running_memory; /* that must be cleared */
    uint32_t id;             /* from 1, within the brain */
    uint32_t ticket_cell;    /* of an action */
    const void *data;        /* its type's own */
    const NodeType *type;

    const Node *parent;
    uint32_t argument_count, child_count;
    uint32_t runner_count; /* the children that can be running */
    uint32_t cost;         /* fuel for one tick of it and everything under it */
    uint32_t visit_word;   /* if it has RoR memory: who is visiting now, then who did last time */
    uint32_t reset_word;   /* if it has a label: for whom a `reset` is waiting */
    uint32_t pin_word;     /* if it is an `atomic` or is above one: see atomic.c */
    uint32_t last_id;      /* of the nodes under it, or its own */
    uint8_t gives;         /* MAY_SUCCEED and so on */
    Variables writes;      /* what its own arguments let it write */
    VECTOR(Slot) flags;
    VECTOR(Variable *) cells;
    const char *title;   /* as the source calls it */
    const char *head;    /* the same with its arguments, on one line; may be NULL */
    const char *subject; /* what its memory is about, such as a signal; part of tree_shape */
    const char *label;   /* from `name:` */
    Site site;
};

#define FOR_EACH_CHILD(child, node)                                                                \
    for (const Node *(child) = (node)->first; child; (child) = (child)->next)

static inline Lanes running(const Tick *tick, const Node *node) { return tick->words[node->word]; }

static inline Lanes *node_flag(const Tick *tick, const Node *node, size_t flag) {
    return &tick->words[node->word + 1 + flag];
}

/* The lanes' values of the node's nth cell. No cell before it may be a vec. */
static inline Cell *node_cells(const Tick *tick, const Node *node, uint32_t nth) {
    return tick_cells(tick, node->cell + nth);
}

/* The same for any cell, with the variable that describes it. */
static inline Cell *node_value(const Tick *tick, const Node *node, size_t nth, unsigned lane) {
    return block_value(tick->block, node->cells.items[nth], lane);
}

static inline Lanes entering(const Tick *tick, const Node *node, Lanes lanes) {
    return lanes & ~running(tick, node);
}

/* The lanes for which a bool argument is true. */
static inline Lanes argument_holds(Tick *tick, const Node *node, size_t parameter, Lanes lanes) {
    return expr_test(tick, node->arguments[parameter], lanes).yes;
}

static inline Cell constant_argument(const Node *node, size_t parameter) {
    return node->arguments[parameter]->constant[0];
}

static inline Lanes failures(const Tick *tick, Lanes lanes, Outcome outcome) {
    return lanes & ~(outcome.success | outcome.running | tick->error);
}

static inline void outcome_add(Outcome *outcome, Outcome more) {
    outcome->success |= more.success;
    outcome->running |= more.running;
}

/* Interrupts the children and clears running memory. */
void node_tidy(Tick *tick, const Node *node, Lanes lanes);
void node_interrupt_running(Tick *tick, const Node *node, Lanes lanes);

/* Does nothing for the lanes in which the node isn't running. */
static inline void node_interrupt(Tick *tick, const Node *node, Lanes lanes) {
    lanes &= running(tick, node);
    if (lanes) node_interrupt_running(tick, node, lanes);
}

ALWAYS_INLINE Outcome node_tick(Tick *tick, const Node *node, Lanes lanes) {
    lanes &= ~tick->error;
    if (!lanes) return (Outcome){0, 0};
    Outcome outcome = node->tick(tick, node, lanes);
    outcome.success &= ~tick->error;
    outcome.running &= ~tick->error;
    Lanes *bits = &tick->words[node->word];
    *bits = (*bits & ~lanes) | outcome.running;
    Lanes untidy = lanes & (node->needs_tidying ? ~outcome.running : tick->error);
    if (untidy) node_tidy(tick, node, untidy);
    return outcome;
}

/* For a child that is ticked again and again. `mark` is the temporaries as they were before the
 * first time. */
static inline Outcome node_tick_in_loop(Tick *tick, const Node *child, Lanes lanes, Arena *mark) {
    Lanes error = tick->error;
    Outcome outcome = node_tick(tick, child, lanes);
    /* An error's message is a temporary too. */
    if (UNLIKELY(tick->error != error)) *mark = *tick->temporaries;
    if (UNLIKELY(tick->temporaries->chunk != mark->chunk)) scratch_rewind(tick->temporaries, *mark);
    return outcome;
}

/* Ticks the only child for `admitted`, and fails the rest of `lanes`, which interrupts it. */
static inline Outcome node_admit(Tick *tick, const Node *node, Lanes lanes, Lanes admitted) {
    node_interrupt(tick, node->first, lanes & ~admitted);
    return node_tick(tick, node->first, admitted);
}

/* Has the node's `settle` hook run for these lanes. */
void node_ask(Tick *tick, const Node *node, Lanes lanes);

/* The tick of a part that only holds its body. */
Outcome node_tick_body(Tick *tick, const Node *node, Lanes lanes);

/* Its `id`, `node`, `name` and `line`, as `agent.inspect` gives them. */
WireMap node_describe(Arena *arena, const Node *node);

/* One think of these agents. */
void tree_tick(Tick *tick, const Tree *tree, Lanes lanes);

/* The tick of a node with RoR memory, a label or pins, which does their bookkeeping first. */
Outcome node_tick_watched(Tick *tick, const Node *node, Lanes lanes);

/* What ticks a node that has been laid out. */
static inline NodeTick node_code(const Node *node) {
    return node->pin_word || node->visit_word || node->reset_word ? node_tick_watched
                                                                  : node->type->tick;
}

#endif
