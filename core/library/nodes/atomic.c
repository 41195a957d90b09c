/* `atomic`. The life cycle does its work: see eval/pins.c. */
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

const NodeType atomic_nodes[] = {
    {"atomic",
     "Holds off every interruption from above until its running action has its result, and then "
     "goes on to whatever ends at once before it gives way. Signals wait too. What runs beside it "
     "carries on, but for another `atomic`, which begins nothing meanwhile. Only an error, a new "
     "tree, a removal or a `resync` cuts in.",
     "when(not night) { atomic { shoot } }", node_tick_body, CHILDREN_BODY, .passes_success = true,
     .link = builder_give_as_child, .pins = true, .simulated_as = SIMULATED_BODY},
    {0}};
