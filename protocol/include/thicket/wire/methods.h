/* The parameters of every method. Each table describes members of thk_params. */
#ifndef THICKET_WIRE_METHODS_H
#define THICKET_WIRE_METHODS_H

#include <thicket/wire/params.h>

typedef struct {
    thk_value world, brain; /* names */
    thk_value token;
    bool text_errors; /* errors are to be text, not maps */
    thk_value source; /* text, or an array of maps that thk_source_file_params describes */
    uint64_t seed, agent;
    uint64_t seq; /* 0 takes the next number */
    bool columns; /* the form of a tick's reply */
    thk_tick_input tick;
    uint64_t last_ticket; /* with a resync: the highest ticket that the game has seen */
    thk_value holder;     /* a name that the attaching client has made up for itself */
    uint64_t epoch;       /* when attaching again: what the first attach gave */
    uint64_t answered;    /* when attaching again: the highest seq whose reply the holder has */
    thk_value goal, state, entities;
    uint64_t budget; /* 0 takes the default */
    bool fast, outline;
    thk_value image; /* the whole image, or its part from `offset` on */
    uint64_t offset;
    bool more; /* another part of the image follows */
    uint64_t from_tick;
    thk_value page; /* as the page before gave it */
} thk_params;

extern const thk_param thk_no_params[], thk_hello_params[];
extern const thk_param thk_brain_load_params[], thk_brain_drop_params[];
/* These start with `world`. */
extern const thk_param thk_world_create_params[], thk_world_restore_params[];
extern const thk_param thk_world_drop_params[];
extern const thk_param thk_world_attach_params[], thk_world_detach_params[];
extern const thk_param thk_world_flush_params[];
extern const thk_param thk_world_tick_params[], thk_agent_inspect_params[], thk_plan_params[];
extern const thk_param thk_world_save_params[], thk_world_history_params[];

typedef struct {
    thk_value file, text;
} thk_source_file;

extern const thk_param thk_source_file_params[];

#endif
