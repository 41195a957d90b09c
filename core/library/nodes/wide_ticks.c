/* Compiles the ticks of the common nodes again, for wide blocks. */
#include "library/nodes/ticks/bound_values.h"
#include "library/nodes/ticks/commands.h"

#include "eval/wide_names.h"

#include "library/nodes/ticks/action.h"
#include "library/nodes/ticks/branches.h"
#include "library/nodes/ticks/choosers.h"
#include "library/nodes/ticks/concurrent.h"
#include "library/nodes/ticks/counters.h"
#include "library/nodes/ticks/guards.h"
#include "library/nodes/ticks/leaves.h"
#include "library/nodes/ticks/sequences.h"
#include "library/nodes/ticks/state_machine.h"
#include "library/nodes/ticks/status_decorators.h"
#include "library/nodes/ticks/timers.h"
#include "library/nodes/ticks/tree_use.h"
