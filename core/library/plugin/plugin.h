/* What the two halves of the plugin adapter share: plugin.c runs the hooks, and plugin_host.c
 * serves their requests. */
#ifndef THICKET_LIBRARY_PLUGIN_PLUGIN_H
#define THICKET_LIBRARY_PLUGIN_PLUGIN_H

#include "eval/call.h"
#include "eval/life_cycle.h"
#include "program/function.h"
#include "program/signature.h"

#include <thicket/plugin.h>

/* A plugin node's `data`. The node's flag per child says that this tick has ticked it. */
typedef struct {
    const Signature *signature;
    const Node **children;
} PluginUse;

typedef struct {
    thk_call public_call; /* first, so that it leads back here */
    Tick *tick;
    const Node *node;             /* or NULL, in a function */
    const FunctionCall *function; /* or NULL, in a node */
    const Site *site;             /* of either */
    Lanes lanes;                  /* whom the hook may touch */
    bool is_ticking;
    bool has_given;
} PluginCall;

extern const thk_host plugin_host;

#endif
