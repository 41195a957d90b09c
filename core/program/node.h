/* The registry's entry for a kind of node, and a compiled node. */
#ifndef THICKET_PROGRAM_NODE_H
#define THICKET_PROGRAM_NODE_H

#include "program/brain.h"
#include "program/expr.h"
#include "syntax/diagnostics.h"
#include "value/convert.h"

typedef struct {
    Lanes success, running;
} Outcome;

/* The lanes in which a node ends, by status. */
typedef struct {
    Lanes success, failure, error;
} Ending;

typedef Outcome (*NodeTick)(Tick *tick, const Node *node, Lanes lanes);

/* A piece of a node's memory per agent. A flag is one bit, has no type, and starts clear. A cell
 * starts at its default. The exception is a LIFE_RUNNING cell that is not an object: its value is
 * undefined until the node sets it on entry. */
typedef struct {
    const char *name;
    Lifetime lifetime;
    const Type *type;
    uint32_t child;       /* if it is about one child: that child's number, from 1 */
    bool holds_child;     /* the cell's value is the index of a child */
    uint8_t first_format; /* of a flag: images of earlier formats lack it, and it is then clear */
    /* Of a LIFE_RUNNING cell: the node sets it on every entry, and does not read it when it is
     * interrupted. Other branches may then use the same cell: see compiler/overlay_cells.c. */
    bool may_overlay;
    /* Of a LIFE_RUNNING flag of a tidy node that is never running: the flag stays set while the
     * parent runs. The node's `watched_ended` hook clears it. */
    bool lasts_with_parent;
} Slot;

typedef enum {
    CHILDREN_NONE,
    CHILDREN_BODY,           /* one, or several that run as a sequence */
    CHILDREN_OPTIONAL_BODY,  /* the same, or none */
    CHILDREN_BODY_AND_PARTS, /* the same, mixed with its type's `parts`; the body comes last */
    CHILDREN_LIST,           /* one or more */
    CHILDREN_OPTIONAL_LIST,
    CHILDREN_TWO,
    CHILDREN_PARTS /* one or more of its type's `parts`, and nothing else */
} ChildShape;

enum { MAX_FIXED_SLOTS = 4 };

/* The statuses that a node may give, as far as the compiler can tell. */
enum { MAY_SUCCEED = 1, MAY_FAIL = 2, MAY_RUN = 4 };

typedef struct NodeBuilder NodeBuilder;
struct Compiler;

/* The nodes that the compiler makes by itself, for a part of the language that has no node name. */
typedef enum {
    CONSTRUCT_NONE,
    CONSTRUCT_BODY, /* several nodes in braces that take one */
    CONSTRUCT_TREE_USE,
    CONSTRUCT_ACTION,
    CONSTRUCT_EVENT,
    CONSTRUCT_EXPANSION, /* an action that `expands` */
    CONSTRUCT_LET,       /* a `let` in a body: its children are the nodes after it */
    CONSTRUCT_COUNT
} Construct;

/* What a simulation does with a node: see planner/jobs/simulation.h. */
typedef enum {
    SIMULATED_NOT,
    SIMULATED_SEQUENCE,
    SIMULATED_SELECTOR,
    SIMULATED_BODY,     /* it runs its child, if it has one. What it writes becomes unknown. */
    SIMULATED_TEST,     /* the same, if its first argument holds */
    SIMULATED_OPTIONAL, /* it succeeds with or without its child */
    SIMULATED_NEGATION,
    SIMULATED_FAILURE,
    SIMULATED_IF,
    SIMULATED_SWITCH, /* its `data` is the local for its value, and a child's is its test */
    SIMULATED_REPEAT, /* its first cell counts the rounds that are left */
    SIMULATED_SET,
    SIMULATED_ADD,
    SIMULATED_CLEAR,
    SIMULATED_COMMAND, /* its `data` is an Action */
    SIMULATED_SEARCH   /* its type has `search_request` */
} SimulatedAs;

struct NodeEdit;
struct Converter;
struct SearchRequest;

/* How a node's memory follows an edit of the brain, beyond what reload/tree_edit.h does for every
 * node. All are optional. */
typedef struct {
    /* Runs once for each matched node, before any world is reloaded. Returns whether the node can
     * go on running. It sets the edit's `needs_apply` if `apply` has work to do. */
    bool (*prepare)(struct NodeEdit *edit);
    /* Runs under the old brain, if `needs_apply`. Returns the lanes in which the node goes on but
     * its children must be interrupted. */
    Lanes (*stops_children)(const Tick *tick, const struct NodeEdit *edit);
    /* Runs when a world is checked, for matched and unmatched nodes. It counts, for the report,
     * what the node holds and may lose: a job, signals or a plan. */
    void (*count_losses)(const Tick *tick, struct NodeEdit *edit, struct Converter *converter);
    /* Runs under the new brain, for a whole block, after the memory has moved. */
    void (*apply)(Tick *tick, const struct NodeEdit *edit);
    /* Runs under the old brain, for the lanes in which the node would succeed if an action that the
     * reload cancels had succeeded. The changes that it requests are made if that result arrives.
     * Returns whether the node's work would then be done, so that its child must not run again. */
    bool (*late_success)(Tick *tick, const Node *node, Lanes lanes, Lanes interrupted);
    /* Runs under the new brain, for a node that takes over a running child, after it has run for
     * the nodes above. It sets the running cells as an entry would. `source` is NULL for a new
     * node. Otherwise the old node lacks some of these cells. Without this hook, a node that has
     * such cells interrupts the child. */
    void (*adopt)(Tick *tick, const Node *node, Lanes lanes, const struct NodeEdit *source);
    /* The name that a cell of the old node has in the new brain, or NULL if it has none. Without
     * this hook, a cell keeps its name. */
    const char *(*new_cell_name)(const struct NodeEdit *edit, size_t cell);
    bool fills_new_cells; /* `apply` sets the running cells that the old node lacks */
} ReloadHooks;

/* An entry of the registry. */
typedef struct NodeType {
    const char *signature; /* in the brain's own syntax */
    const char *help;
    const char *example; /* the body of a tree, for the reference */
    NodeTick tick;
    ChildShape children;
    SimulatedAs simulated_as;
    const struct WideNodeCode *wide; /* optional: `tick` compiled for wide blocks */
    bool is_tidy;       /* when it succeeds or fails, no child is running and its flags are clear */
    bool is_concurrent; /* several children may be running at once */
    bool has_exclusive_children; /* once it enters a child, no other child goes on running */
    bool is_guard; /* it interrupts its child in any tick in which its first argument is false */
    bool waits;    /* it can be running while no child is */
    bool passes_success; /* when its running child succeeds, so does it */
    bool binds_names;    /* `prepare` gives its children names, without which they make no sense */
    bool has_ticket;     /* it waits for the game's result; its `data` is an Action */
    bool sends_command;  /* an action or an event */
    bool opens_scope;    /* a use of a tree: its labels and its memory are its own */
    bool pins;           /* an open action under it holds off interruptions: see eval/pins.c */
    bool plans;          /* it takes a share of the tick's planning */
    bool has_only_cache; /* its kept memory only saves work, so it may be lost without notice */
    bool takes_else;     /* an `else` may follow its braces */
    bool is_sequential;  /* it goes to its next child, in order, when a child succeeds */
    bool resumes;        /* it does not tick the children that have ended while another runs */
    bool delays_child;   /* it leaves its child alone until some time has passed */
    bool ticks_children_late; /* only in its `watched_ended` hook; it watches its parent */
    bool interrupts_child;    /* it may do so by itself, though it is no guard */
    bool maps_status;         /* it only changes its child's status */
    bool is_opaque;      /* the engine cannot tell when it ticks its children, or when it ends */
    bool writes_any_var; /* by name, so its tree stores every declared var */
    bool has_score;      /* its first argument is a score, which a trace shows even if constant */
    bool is_named_by_subject; /* its siblings have other subjects, so a reload matches by that */
    /* Of a binding form: in a sequence, the nodes after it see the name too. The node's `data` is
     * then the cell to which it must write their value. */
    bool binds_result;
    uint8_t never; /* the statuses that it cannot give */
    Construct construct;
    const char *family; /* for outlines, if it has no signature */
    const char *parts;  /* the names of the parts that may stand in its braces, between spaces */
    const char *whole;  /* if it is a part: where it belongs, for messages */
    /* Optional: the type of a `let` among its children. That runs the later children as this node
     * would. */
    const struct NodeType *let_type;
    /* Optional: the signature that applies in place of this type's, if the first argument is
     * written as `name in list`. Its `entry` is another NodeType. */
    const struct Signature *binding_form;
    Slot flags[MAX_FIXED_SLOTS], cells[MAX_FIXED_SLOTS]; /* `prepare` and `link` may add more */

    /* All optional. These two run when the brain is compiled, before and after the children are;
     * they return false once they have reported an error. */
    bool (*prepare)(NodeBuilder *builder);
    bool (*link)(NodeBuilder *builder);
    /* Runs when it is interrupted, while its children are as they were. */
    void (*before_interrupt)(Tick *tick, const Node *node, Lanes lanes);
    /* The same, but only if a node under it may have a pending end: see eval/pending_ends.h. */
    void (*take_pending_end)(Tick *tick, const Node *node, Lanes lanes);
    /* How the running node would end in its next tick, if its running child ended as given. Without
     * this hook, that follows from `passes_success` and `is_sequential`. */
    Ending (*pending_end)(const Tick *tick, const Node *node, Ending child);
    /* Runs after the children are interrupted, and before the node's memory is cleared. */
    void (*interrupt)(Tick *tick, const Node *node, Lanes lanes);
    /* The node above it whose end it must hear of, or NULL. Runs when the tree is laid out. */
    const Node *(*watches)(const Node *node);
    /* Runs when that node has ended or has been interrupted, after that node's children have been
     * interrupted. The last of several watchers comes first. The lanes may have an error. */
    void (*watched_ended)(Tick *tick, const Node *node, Lanes lanes);
    /* Runs in each think after the root's tick. Returns the lanes in which it has ticked a child or
     * changed its state. For those lanes, all such hooks then run again. */
    Lanes (*after_root)(Tick *tick, const Node *node, Lanes lanes);
    void (*inspect)(Tick *tick, const Node *node, unsigned lane, WireMap *entry);
    /* Runs when the tick is settled, in id order, for each lane for which the node has asked. */
    void (*settle)(thk_world *world, Tick *tick, const Node *node, unsigned lane);
    /* Checks the lane's memory after it was loaded from an image. Returns whether it is valid. */
    bool (*is_sound)(const Tick *tick, const Node *node, unsigned lane);
    /* Runs for a whole block after entities have been removed, even if the node is not ticked. */
    void (*release_removed)(Tick *tick, const Node *node);
    /* Decides for one node, in place of the flag `resumes`. */
    bool (*resumes_if)(const Node *node);
    /* The time until which its nth child is not tried, after a failure; 0 if there is none. */
    int64_t (*left_out_until)(const Tick *tick, const Node *node, uint32_t nth, unsigned lane);
    /* Its plan, or why it has none; nil if it has nothing to show. */
    thk_value (*describe_plan)(Tick *tick, const Node *node, unsigned lane);
    /* What the node would search for on entry. */
    struct SearchRequest (*search_request)(const Node *node);
    /* Whether its timers let it be entered now. `key` is the value of its last argument, if that
     * is given. */
    bool (*is_ready)(Tick *tick, const Node *node, unsigned lane, Cell key);
    /* One type has this for all nodes with a `way_end`. Returns the lanes that may enter `node`. */
    Lanes (*admit)(Tick *tick, const Node *node, Lanes lanes);
    /* Runs once for each tree, when all of the tree's nodes have ids. */
    void (*after_layout)(struct Compiler *compiler, const Node *root);
    /* Runs once after all trees have been laid out without an error. */
    void (*after_trees)(struct Compiler *compiler);
    /* Warns of likely mistakes, once the whole tree is known. */
    void (*lint)(Report *report, const Node *node);
    ReloadHooks reload;
} NodeType;

struct thk_node {
    NodeTick tick;
    const Node *first, *next;
    const Expr **arguments; /* by parameter; NULL for an optional one that was left out */
    uint32_t word;          /* its running bits; its flags follow */
    uint32_t cell;          /* the offset of its first cell */
    bool needs_tidying;
    bool is_in_part;        /* a use of a tree, around the body of a part that the tree supplies */
    bool has_deferred_work; /* a node under it has `ticks_children_late` */
    bool is_planned; /* an action that runs as a plan's step, whose needs the plan has checked */
    bool has_running_memory; /* that must be cleared; or it has watchers */
    uint32_t id;             /* from 1, within the brain */
    uint32_t ticket_cell;    /* of an action */
    const void *data;        /* whatever the node's type keeps here */
    const NodeType *type;
    const struct WideNodeCode *wide; /* if NULL, a wide block ticks the node block by block */

    const Node *parent;
    uint32_t argument_count, child_count;
    uint32_t runner_count; /* the children that can be running */
    uint32_t cost;         /* fuel for one tick of it and everything under it */
    uint32_t visit_word;   /* with LIFE_RESUME memory: the lanes of this visit, then of the last */
    uint32_t reset_word;   /* if it has a label: the lanes for which a `reset` is waiting */
    uint32_t pin_word;     /* if it or a node under it pins: see eval/pins.c */
    uint32_t last_id;      /* of the nodes under it, or its own */
    uint8_t gives;         /* MAY_SUCCEED and so on */
    Variables writes;      /* what its own arguments let it write */
    VECTOR(Slot) flags;
    VECTOR(Variable *) cells;
    VECTOR(const Node *) watchers; /* the nodes whose type `watches` this node, by id */
    const char *title;             /* as the source calls it */
    const char *head;              /* the same with its arguments, on one line; may be NULL */
    const char *subject; /* what its memory is about, such as a signal; part of tree_shape */
    const char *label;   /* from `name:` */
    Site site;
    const struct PartUse *supplied_by; /* of a part that a tree supplies; otherwise NULL */
    /* If set, the node fails on entry unless some way through it lets that ancestor succeed. */
    const Node *way_end;
    bool is_trusted; /* a simulation assumes that it succeeds, and does not look inside */
};

/* The use of a tree that supplies a part. `inner` is the use inside that tree, if there is one. */
typedef struct PartUse {
    Site site;
    const struct PartUse *inner;
} PartUse;

#define FOR_EACH_CHILD(child, node)                                                                \
    for (const Node *(child) = (node)->first; child; (child) = (child)->next)

/* Whether the node leaves the children that have ended alone while another child runs. */
static inline bool node_resumes(const Node *node) {
    return node->type->resumes_if ? node->type->resumes_if(node) : node->type->resumes;
}

/* Whether `node` is `top`, or is under it. */
static inline bool node_contains(const Node *top, const Node *node) {
    return top->id <= node->id && node->id <= top->last_id;
}

/* From a node's `pin_word` on. The first two are clear between ticks. */
enum { PIN_HELD, PIN_TICKED, PIN_ENDED, PIN_SUCCEEDED, PIN_WORDS };

#endif
