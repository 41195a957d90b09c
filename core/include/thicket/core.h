/* The engine: compiles brains and ticks worlds. It uses no sockets, files, threads or clock.
 *
 * A registry and a brain may be read by any number of threads. A world and a workspace belong to
 * one thread at a time, though a workspace can be lent more threads (thk_workers). A failed
 * allocation aborts; thk_workspace_limit_memory refuses growth before that. */
#ifndef THICKET_CORE_H
#define THICKET_CORE_H

#include <thicket/data.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct thk_registry thk_registry;
typedef struct thk_brain thk_brain;
typedef struct thk_world thk_world;
typedef struct thk_workspace thk_workspace;

/* ---- The registry: the nodes and functions that brains can use ---- */

/* Starts with the built-in ones. It must outlive every brain that is compiled with it. */
thk_registry *thk_registry_create(void);
void thk_registry_destroy(thk_registry *registry);
/* Brains compiled from now on use no instruction that some CPU of this family lacks. They decide
 * the same either way; by default they use the fastest that this CPU has. */
void thk_registry_use_portable_code(thk_registry *registry);

/* Adds the nodes and functions of a plugin (see plugin.h), which must outlive the registry. After
 * an error, some of them may have been added. */
struct thk_plugin;
thk_status thk_registry_add_plugin(thk_registry *registry, const struct thk_plugin *plugin,
                                   thk_error *error);

/* The reference, in its order; valid until the registry changes. Operators are left out.
 *   {nodes: [{name, family, signature, help, children, parts, example}],
 *    functions: [{name, family, signature, help}], declarations}
 * A further overload has no help. An example is the body of a tree, and `declarations` is the
 * source that the built-in ones rely on. */
thk_value thk_registry_describe(const thk_registry *registry);

/* ---- Brains ---- */

typedef struct {
    const char *name; /* for messages; may be NULL */
    const char *text; /* UTF-8, not necessarily terminated */
    size_t size;
} thk_source;

typedef struct {
    bool is_error;         /* otherwise a warning */
    const char *file;      /* NULL if the source had no name */
    uint32_t line, column; /* from 1; a column counts characters */
    const char *message;   /* with its suggestion, if there is one */
    const char *excerpt;   /* two lines: the source's, and a caret under the place */
} thk_diagnostic;

typedef struct {
    thk_diagnostic *items; /* in source order */
    size_t count;
} thk_diagnostics;

/* Compiles the sources as one brain, and borrows them for this call only. Returns NULL if there
 * is an error. Either way the caller frees `diagnostics`. */
thk_brain *thk_brain_compile(const thk_registry *registry, const thk_source *sources, size_t count,
                             thk_diagnostics *diagnostics);
void thk_diagnostics_free(thk_diagnostics *diagnostics);

/* A brain is counted: it starts with one reference, and each of its worlds holds another. */
thk_brain *thk_brain_retain(thk_brain *brain);
void thk_brain_release(thk_brain *brain);

/* The heap memory that the brain holds, with its planning domain. */
size_t thk_brain_bytes(const thk_brain *brain);

/* What the brain declares, in source order; valid as long as the brain.
 *   {trees: [name], actions: [name], events: [name], signals: [name], tags: [name],
 *    fields: [variable], globals: [variable], vars: [variable], shared: [variable],
 *    results: [variable]}
 * A variable is {name, type, min, max, members}: `type` as it is written in source, the ends of
 * its range where it has them, and the names of the members if it is an enum. `trees` lists those
 * that an agent can be given, and `results` the actions that give a value, with its type. */
thk_value thk_brain_describe(const thk_brain *brain);

/* ---- Worlds ---- */

enum { THK_LEAST_PLANNING_BUDGET = 10000, THK_MOST_PLANNING_BUDGET = 1000000000 };

typedef struct {
    uint64_t seed;
    size_t max_entities;
    /* The units of work that the world's agents may spend on plans in one tick. 0 takes a default
     * that grows with the number of agents that can plan. Any other value is moved into the range
     * above. */
    uint64_t planning_budget;
} thk_world_def;

thk_world_def thk_world_def_default(void);
thk_world *thk_world_create(thk_brain *brain, const thk_world_def *def);
void thk_world_destroy(thk_world *world);
/* The world holds a reference to it until it is destroyed or reloaded. */
thk_brain *thk_world_brain(const thk_world *world);

/* Scratch memory, and the home of results. One per thread serves any number of worlds. */
thk_workspace *thk_workspace_create(void);
void thk_workspace_destroy(thk_workspace *workspace);

/* Invalidates the workspace's results, and gives back the memory of those that were very large. The
 * next use of the workspace does the same, so this is for one that may stay idle. */
void thk_workspace_trim(thk_workspace *workspace);

/* One worker's part in a tick. */
typedef void thk_task(void *argument);

/* Lets the agents of one large world think on several threads. The engine creates no thread: the
 * program lends its own, through two callbacks. A tick that is shared calls `start`, does
 * work itself, and then calls `finish`. It may do that more than once. Its output and the world are
 * the same for any number of workers, and however many of them turn up. */
typedef struct {
    uint32_t count;      /* with the calling thread; 0 or 1 shares nothing */
    size_t least_agents; /* a tick in which fewer agents think is not shared */
    /* Asks up to `threads` other threads to call `task(argument)`, once each. It should not wait
     * for them. The result is passed to `finish`. */
    void *(*start)(void *context, thk_task *task, void *argument, uint32_t threads);
    /* Withdraws the calls that have not begun, and waits for those that have. No work is left for
     * a call that begins this late. */
    void (*finish)(void *context, void *started);
    void *context;
    /* Optional. A lent thread asks this before each piece of work. After false, its call of the
     * task returns, and the other workers do the rest. */
    bool (*may_continue)(void *context);
} thk_workers;

/* Applies to the workspace's later ticks. The workspace keeps scratch memory for each worker. A
 * tick that is traced (debug.h), or that takes its plans from a search log (replay.h), stays on the
 * calling thread. */
void thk_workspace_use_workers(thk_workspace *workspace, const thk_workers *workers);

/* Asked before a call into the engine takes more memory. `world_bytes` is what the world would then
 * hold. `scratch_bytes` is what the call would have taken in the workspace: arenas, outbox, output,
 * and what the output will need when it is packed. An apply and its think count as one call.
 *
 * The check is asked whenever one of the two sizes has grown by 64 KiB. A call that needs only
 * scratch memory passes the world's unchanged size. The check must not call the engine.
 *
 * In a tick that is shared, any worker may ask, but only one at a time. `scratch_bytes` then has
 * the memory of all workers. */
typedef bool thk_memory_check(void *context, size_t world_bytes, size_t scratch_bytes);

/* When `check` returns false, the running tick, apply, think, inspect, query, restore or check of a
 * reload stops and returns THK_LIMIT. The workspace stays usable. A check that always returns true
 * changes no result. NULL is no limit, which is the default. */
void thk_workspace_limit_memory(thk_workspace *workspace, thk_memory_check *check, void *context);

/* Compiles as thk_brain_compile does, but stops when `check` returns false. The result is then
 * NULL, with one error that names the memory limit. The check gets 0 as `world_bytes`, and all of
 * the compiler's memory as `scratch_bytes`. A NULL check is no limit. */
thk_brain *thk_brain_compile_within(const thk_registry *registry, const thk_source *sources,
                                    size_t count, thk_memory_check *check, void *context,
                                    thk_diagnostics *diagnostics);

/* Whether the memory check stopped an apply or a think that had begun to change the world. Then the
 * only other valid call on the world is thk_world_destroy. */
bool thk_world_is_incomplete(const thk_world *world);

/* Applies `input`, advances the clock and lets the agents think. On an error nothing has changed,
 * unless it is THK_LIMIT and the world is incomplete.
 * `output` is valid until the workspace or the world is next used, and may point into `input`. */
thk_status thk_world_tick(thk_world *world, thk_workspace *workspace, const thk_tick_input *input,
                          thk_tick_output *output, thk_error *error);

/* The two halves of thk_world_tick, for callers that time them. A successful apply must be
 * followed by a think with the same workspace. A think fails only with THK_LIMIT. */
thk_status thk_world_apply(thk_world *world, thk_workspace *workspace, const thk_tick_input *input,
                           thk_error *error);
thk_status thk_world_think(thk_world *world, thk_workspace *workspace, thk_tick_output *output);

/* The seconds by which a tick with this `dt` advances the clock. The engine undoes the game's
 * rounding, so 0.0166667 counts as 1/60. */
double thk_step_seconds(double dt);

/* No ticket up to `last` is given from now on, and open tickets stay valid. Call it between ticks,
 * with `last` below 2^52. It has no effect if the tickets are past `last` already. */
void thk_world_skip_tickets(thk_world *world, uint64_t last);

/* The result of `agent.inspect`, valid until the workspace or the world is next used. */
thk_status thk_world_inspect(thk_world *world, thk_workspace *workspace, uint64_t agent,
                             thk_value *report, thk_error *error);

/* ---- Queries ---- */

enum { THK_MAX_QUERY_BYTES = 65536 };

typedef struct {
    thk_source expression; /* in the brain's language */
    bool has_agent;        /* without an agent, the expression is about the world alone */
    uint64_t agent;
} thk_query;

/* Evaluates an expression between two ticks, with the fuel of one think, and changes nothing in the
 * world. The result is that of `world.query`: {type, value}, without `value` if there is none. It
 * is valid until the workspace or the world is next used.
 *
 * An expression that does not compile is THK_COMPILE, one that runs out of fuel or memory is
 * THK_LIMIT, and one that gives another error is THK_BAD_REQUEST. `diagnostics` then has the errors
 * that have a place, and the caller frees it. It may be NULL. */
thk_status thk_world_query(thk_world *world, thk_workspace *workspace, const thk_query *query,
                           thk_value *result, thk_diagnostics *diagnostics, thk_error *error);

/* ---- Images ---- */

/* All of a world between two ticks, without its brain. It starts with its format's version, and has
 * no checksum. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
} thk_image;

/* Changes nothing in the world. The caller frees the bytes with free(). */
thk_image thk_world_save(thk_world *world, thk_workspace *workspace);

/* Creates a world that decides exactly as the saved one would. `brain` is compiled from the same
 * source as that one's. The seed and the planning budget are the image's. An image that is damaged,
 * or is of another brain, is THK_BAD_REQUEST. */
thk_status thk_world_restore(thk_brain *brain, const thk_world_def *def, thk_workspace *workspace,
                             thk_image image, thk_world **world, thk_error *error);

/* ---- Saved agents ---- */

/* The result of `agent.save`: an entity's tree, tags, written values and kept memory, as a row of
 * an update for any world. It is valid until the workspace or the world is next used. */
thk_status thk_world_save_agent(thk_world *world, thk_workspace *workspace, uint64_t agent,
                                thk_value *row, thk_error *error);

/* ---- Figures ---- */

typedef struct {
    uint64_t ticks;
    double now; /* seconds of game time */
    size_t entities, agents, open_tickets;
    size_t bytes;           /* heap memory that the world holds, without its brain */
    uint64_t planning_work; /* units that its agents have used; an image doesn't keep it */
    uint64_t last_ticket;   /* the highest that has been given or skipped; 0 at first */
} thk_world_stats;

/* Takes constant time. */
thk_world_stats thk_world_get_stats(const thk_world *world);

/* The agents that the engine skips for now, because their next think would do nothing. Takes
 * constant time. The count is for monitoring: it is 0 after a restore or a reload, and may differ
 * between two worlds that give the same replies. */
size_t thk_world_sleeping_agents(const thk_world *world);

/* ---- Reloading: moving worlds to an edited brain. docs/reloading.md has the rules. ---- */

/* The difference between two brains. Several threads may use it at once, each for another world. */
typedef struct thk_reload thk_reload;

/* All zero refuses to discard any written value. */
typedef struct {
    thk_value discard; /* nil, or an array of the names whose written values may be lost */
    bool discards_all;
    bool has_first_rules; /* replays a reload that release 0.1.0 has stored */
} thk_reload_def;

thk_reload *thk_reload_create(thk_brain *from, thk_brain *to, const thk_reload_def *def);
void thk_reload_destroy(thk_reload *reload);

/* Adds what the reload would do to a world of its old brain to the reload's totals, and changes
 * nothing in the world. `after` may be NULL. It gets the figures that the world would then have,
 * with an estimate of its bytes. The result is THK_LIMIT if the memory check refuses those bytes.
 * It is THK_IN_USE, as from thk_reload_verdict, if this world would lose values that may not be
 * discarded. */
thk_status thk_reload_check(thk_reload *reload, thk_world *world, thk_workspace *workspace,
                            thk_world_stats *after, thk_error *error);
/* THK_IN_USE, with their names, if a checked world has written values that may not be discarded. */
thk_status thk_reload_verdict(const thk_reload *reload, thk_error *error);
/* The totals, valid until the workspace is next used. Lines are those of the old brain.
 *   {interrupted, disturbed: [{file, line, node, interrupted, forgotten}],
 *    doubtful: [{file, line, node, agents}], rechecked: the same,
 *    discarded: [{name, count, unit, cause, advice}], refused: the same} */
thk_value thk_reload_describe(const thk_reload *reload, thk_workspace *workspace);

/* Moves a world that has passed the check, and has not ticked since. It cannot fail. The next
 * tick's output has the cancels of the interrupted actions. */
void thk_reload_apply(const thk_reload *reload, thk_world *world, thk_workspace *workspace);

/* Creates a copy of the world under another brain, and leaves `world` as it is. It discards no
 * written value. */
thk_status thk_world_migrate(thk_world *world, thk_brain *brain, thk_workspace *workspace,
                             thk_world **moved, thk_error *error);

#ifdef __cplusplus
}
#endif

#endif
