/* Custom nodes and functions in C. docs/plugins.md is the guide.
 *
 * A plugin is a shared library that defines `thicket_plugin`. It links against nothing of
 * Thicket's: all that it needs comes through a call's `host`. Its hooks run on any thread, for
 * several worlds at once, and must decide only by what the host tells them, so that a tick can be
 * replayed. */
#ifndef THICKET_PLUGIN_H
#define THICKET_PLUGIN_H

#include <thicket/data.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes whenever a declaration in this header does. A plugin of another version is refused. */
#define THK_PLUGIN_VERSION 1

typedef enum { THK_FAILURE, THK_SUCCESS, THK_RUNNING, THK_ERROR } thk_result;

/* One bit for each of up to 64 agents. */
typedef uint64_t thk_lanes;

/* A lane that is in neither mask has failed, unless it has an error. */
typedef struct {
    thk_lanes success, running;
} thk_outcome;

/* Game time, in 1/705,600,000 s, which every common tick rate divides. */
typedef int64_t thk_time;

typedef struct thk_host thk_host;

/* A hook's view of its node or function. It lasts until the hook returns. */
typedef struct {
    const thk_host *host;
    unsigned lane; /* the agent that the host's functions work on; `tick_lanes` sets it itself */
    size_t child_count;
    thk_time now;
} thk_call;

/* Values have the shapes that they have on the wire, and those that the host gives last until the
 * hook returns. A wrong index, name or type gives the hook's agents the status error. */
struct thk_host {
    /* Evaluates the nth parameter's argument. False if it has no value, or was left out. */
    bool (*argument)(thk_call *call, size_t nth, thk_value *value);
    /* Writes to the nth parameter, which is declared with `var`. False if it is out of range. */
    bool (*assign)(thk_call *call, size_t nth, thk_value value);
    /* Sets a function's result. If the function does not call this, its result has no value. */
    void (*give)(thk_call *call, thk_value value);
    /* Gives the agent the status error. `message` is copied. */
    thk_result (*fail)(thk_call *call, const char *message);
    thk_time (*duration)(double seconds);

    /* ---- Only nodes may call the functions below. ---- */

    /* The blackboard by name: `get` reads the agent's fields and vars, and the world's values.
     * `set` writes a var or a shared value, and is false if it is out of range. */
    thk_value (*get)(thk_call *call, const char *name);
    bool (*set)(thk_call *call, const char *name, thk_value value);
    /* Read and write the nth item of the node's `memory`. */
    thk_value (*recall)(thk_call *call, size_t nth);
    void (*remember)(thk_call *call, size_t nth, thk_value value);
    /* The agent's next random number: at least 0, and below 1. */
    double (*random)(thk_call *call);
    /* Only `tick` may call this. A running child that `tick` does not tick is interrupted. After
     * THK_ERROR, return at once. */
    thk_result (*tick_child)(thk_call *call, size_t nth);

    /* ---- For `tick_lanes`: many agents at once. ---- */

    thk_outcome (*tick_child_lanes)(thk_call *call, size_t nth, thk_lanes lanes);
    thk_lanes (*running)(thk_call *call);
    thk_lanes (*child_running)(thk_call *call, size_t nth);
    thk_lanes (*errors)(thk_call *call);
    /* The lanes for which the nth argument, a bool, is true. */
    thk_lanes (*test)(thk_call *call, size_t nth, thk_lanes lanes);
    /* Evaluates the nth argument, a float, into `out` by lane. Returns those that have a value. */
    thk_lanes (*floats)(thk_call *call, size_t nth, thk_lanes lanes, double out[64]);
};

typedef enum {
    THK_ACTION,    /* a leaf */
    THK_CONDITION, /* a leaf that is never running */
    THK_DECORATOR, /* one child; several run as a sequence */
    THK_COMPOSITE  /* one or more children */
} thk_node_kind;

typedef enum {
    THK_WHILE_RUNNING,   /* forgotten when the node ends or is interrupted */
    THK_RESET_ON_RESUME, /* forgotten once the agent thinks without visiting the node */
    THK_KEPT
} thk_lifetime;

/* Memory per agent, which the engine stores, clears and shows. It starts at its type's default. */
typedef struct {
    const char *name;
    const char *type; /* as in a brain, such as "int" or "list<vec>" */
    thk_lifetime lifetime;
} thk_memory;

typedef struct {
    const char *signature; /* such as "pause(duration: float = 1)" */
    const char *help;
    const char *example; /* the body of a tree; optional */
    thk_node_kind kind;
    const thk_memory *memory;
    size_t memory_count;

    /* The engine calls the hooks in this order. All but `tick` are optional. */
    void (*enter)(thk_call *call); /* on every tick */
    void (*open)(thk_call *call);  /* if it wasn't running */
    thk_result (*tick)(thk_call *call);
    void (*close)(thk_call *call); /* if the node has ended; an interruption calls only this hook */
    void (*exit)(thk_call *call);  /* on every tick */
    /* An alternative to `tick` that handles up to 64 agents per call, as the built-in nodes do. */
    thk_outcome (*tick_lanes)(thk_call *call, thk_lanes lanes);
} thk_node_def;

/* A custom function. Its result must depend only on its arguments, because the compiler may compute
 * it in advance. */
typedef struct {
    const char *signature; /* such as "twice(x: float) -> float" */
    const char *help;
    void (*call)(thk_call *call);
} thk_function_def;

typedef struct thk_plugin {
    uint32_t version; /* THK_PLUGIN_VERSION; first in every version */
    const char *name;
    const thk_node_def *nodes;
    size_t node_count;
    const thk_function_def *functions;
    size_t function_count;
} thk_plugin;

__attribute__((visibility("default"))) extern const thk_plugin thicket_plugin;

#ifdef __cplusplus
}
#endif

#endif
