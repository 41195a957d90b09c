/* The adapter between the engine and plugins. plugin.c calls a plugin's hooks, and plugin_host.c
 * implements the functions that the hooks call. */
#ifndef THICKET_LIBRARY_PLUGIN_PLUGIN_H
#define THICKET_LIBRARY_PLUGIN_PLUGIN_H

#include "eval/call.h"
#include "eval/life_cycle.h"
#include "program/function.h"
#include "program/signature.h"

#include <thicket/plugin.h>

/* A plugin node's `data`. The node also has one flag per child, which says that the child has been
 * ticked in this tick. */
typedef struct {
    const Signature *signature;
    const Node **children;
} PluginUse;

typedef struct {
    thk_call public_call; /* must be first: the host casts a thk_call to its PluginCall */
    Tick *tick;
    const Node *node;             /* or NULL, in a function */
    const FunctionCall *function; /* or NULL, in a node */
    const Site *site;             /* of the node or the function */
    Lanes lanes;                  /* the agents that the hook may work on */
    bool is_ticking;
    bool has_given;
} PluginCall;

extern const thk_host plugin_host;

#endif
