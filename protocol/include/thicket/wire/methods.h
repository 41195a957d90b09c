/* The parameters of every method. Each table describes members of thk_params. */
#ifndef THICKET_WIRE_METHODS_H
#define THICKET_WIRE_METHODS_H

#include <thicket/wire/params.h>

typedef struct {
    thk_value world, brain; /* names */
    thk_value token;
    thk_value source; /* text, or an array of maps that thk_source_file_params describes */
    uint64_t seed, agent;
    uint64_t seq; /* 0 takes the next number */
    bool columns; /* the form of a tick's reply */
    thk_tick_input tick;
    thk_value goal, state, entities;
    uint64_t budget; /* 0 takes the default */
    bool fast, outline;
    thk_value image;
    uint64_t from_tick;
    thk_value page; /* as the page before gave it */
} thk_params;

extern const thk_param thk_no_params[], thk_hello_params[];
extern const thk_param thk_brain_load_params[], thk_brain_drop_params[];
/* These start with `world`. */
extern const thk_param thk_world_create_params[], thk_world_restore_params[];
extern const thk_param thk_world_drop_params[];
extern const thk_param thk_world_tick_params[], thk_agent_inspect_params[], thk_plan_params[];
extern const thk_param thk_world_save_params[], thk_world_history_params[];

typedef struct {
    thk_value file, text;
} thk_source_file;

extern const thk_param thk_source_file_params[];

#endif
