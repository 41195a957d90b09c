/* The table of the protocol's methods: the name, parameters and traits of each. The daemon and the
 * C client read it. `./dev format` generates the lists of the other clients from it. */
#ifndef THICKET_WIRE_METHODS_H
#define THICKET_WIRE_METHODS_H

#include <thicket/wire/params.h>

/* The parameters of all methods. Each method uses some of the members. */
typedef struct {
    thk_value world, brain; /* names */
    thk_value token;
    thk_value source;  /* text, or an array of maps that thk_source_file_params describes */
    thk_value discard; /* the names whose written values a reload may lose */
    uint64_t seed, agent;
    uint64_t planning_budget; /* 0 takes the default */
    uint64_t seq;             /* 0 takes the next number */
    thk_tick_input tick;
    uint64_t last_ticket; /* with a resync: the highest ticket that the game has seen */
    thk_value holder;     /* a name that the attaching client has made up for itself */
    uint64_t epoch;       /* when attaching again: what the first attach gave */
    uint64_t answered;    /* when attaching again: the highest seq whose reply the holder has */
    thk_value expression;
    thk_value optional_agent; /* an id, which may be 0, or nil */
    thk_value goal, state, entities;
    uint64_t budget; /* 0 takes the default */
    thk_value image; /* the whole image, or its part from `offset` on */
    uint64_t offset;
    uint64_t from_tick;
    thk_value page;   /* as the page before gave it */
    bool text_errors; /* errors are to be text, not maps */
    bool columns;     /* the form of a tick's reply */
    bool more;        /* another part of the image follows */
    bool dry_run, fast, outline;
} thk_params;

/* An index of thk_methods. */
typedef enum {
    THK_METHOD_WORLD_TICK,
    THK_METHOD_AGENT_INSPECT,
    THK_METHOD_WORLD_CREATE,
    THK_METHOD_WORLD_LIST,
    THK_METHOD_WORLD_DROP,
    THK_METHOD_BRAIN_LOAD,
    THK_METHOD_BRAIN_LIST,
    THK_METHOD_BRAIN_DROP,
    THK_METHOD_HELLO,
    THK_METHOD_STATS,
    THK_METHOD_PLAN,
    THK_METHOD_WORLD_SAVE,
    THK_METHOD_WORLD_RESTORE,
    THK_METHOD_WORLD_HISTORY,
    THK_METHOD_WORLD_ATTACH,
    THK_METHOD_WORLD_DETACH,
    THK_METHOD_WORLD_FLUSH,
    THK_METHOD_AGENT_SAVE,
    THK_METHOD_WORLD_QUERY,
    THK_METHOD_COUNT
} thk_method_id;

/* What a method changes. A client uses this to decide which requests must wait for which. */
typedef enum {
    THK_EFFECT_READS,          /* It changes nothing. */
    THK_EFFECT_CHANGES_WORLD,  /* It changes the world that it names, or that world's holder. */
    THK_EFFECT_REPLACES_WORLD, /* It makes or removes a world, so tick numbers start again. */
    THK_EFFECT_CHANGES_BRAIN   /* It may change worlds that it does not name. */
} thk_method_effect;

/* How the daemon orders a request among the other requests of the same connection. */
typedef enum {
    THK_ORDER_BY_SUBJECT,    /* It keeps its order only among requests for its world or brain. */
    THK_ORDER_AFTER_EARLIER, /* It reports what earlier requests did, so it waits for them. */
    THK_ORDER_BEFORE_LATER   /* Later requests may rely on it, so they wait for it. */
} thk_method_ordering;

typedef struct {
    const char *name;
    const thk_param *params; /* describes members of thk_params */
    thk_method_effect effect;
    thk_method_ordering ordering;
    bool names_world; /* The first parameter is `world`, and it is required. */
    /* A client may send the request again after a lost connection. A request that has a `seq` may
     * be sent again even if this is false. */
    bool is_resendable;
    bool takes_large_requests; /* up to message_bytes; other methods take up to control_bytes */
} thk_method;

extern const thk_method thk_methods[THK_METHOD_COUNT];

/* Returns THK_METHOD_COUNT if no method has this name. */
thk_method_id thk_find_method(thk_value name);

/* The same tables as in thk_methods, for code that deals with one particular method. */
extern const thk_param thk_world_tick_params[], thk_world_create_params[], thk_hello_params[];
extern const thk_param thk_agent_inspect_params[], thk_plan_params[];

typedef struct {
    thk_value file, text;
} thk_source_file;

extern const thk_param thk_source_file_params[];

#endif
