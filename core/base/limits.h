/* The engine's fixed limits. docs/language.md and docs/planning.md list them. */
#ifndef THICKET_BASE_LIMITS_H
#define THICKET_BASE_LIMITS_H

#include <thicket/syntax.h>

enum {
    MAX_SOURCE_BYTES = THK_MAX_SOURCE_BYTES,
    MAX_NAME_BYTES = THK_MAX_IDENTIFIER_BYTES,
    MAX_WRITTEN_PARAMETERS = THK_MAX_PARAMETERS,
    MAX_PARAMETERS = MAX_WRITTEN_PARAMETERS + 2, /* an action also takes `into` and `reason` */
    MAX_TYPE_LEVELS = 8,                         /* list<list<int>> has three */
    MAX_FUNCTION_PARAMETERS = 8,
    MAX_PRIVATE_VARS = 256,  /* of one tree */
    MAX_TYPE_FIELDS = 256,   /* a record's members, or a table's columns */
    MAX_RECORD_CELLS = 4096, /* of a record's default, with all that is inside it */
    MAX_USED_MODULES = 500,  /* of one section */
    MAX_DECLARATIONS = THK_MAX_DECLARATIONS,
    MAX_NESTING = THK_MAX_NESTING, /* of nodes, and of expressions, once all is expanded */
    MAX_BRAIN_NODES = 200000,      /* over all trees, with subtrees expanded */
    MAX_BRAIN_TERMS = 500000,      /* operators and operands, likewise */
    MAX_ROLES = 64,
    MAX_STEP_ROLES = 6,  /* of one action or goal */
    MAX_CANDIDATES = 64, /* of one role, in one plan */
    USUAL_CANDIDATES = 8,
    MAX_STAGES = 32, /* of one order */
    DEEPEST_EXPANSION = 16,
    MAX_EFFECTS = 1024,          /* of one action */
    MAX_SCHEMAS = 100000,        /* actions, times the choices of their parameters */
    MAX_PLANNED_TERMS = 5000000, /* in those, and in what each goal makes of them */
    MAX_DIAGNOSTICS = 100,
    MAX_STRING_BYTES = THK_MAX_STRING_BYTES,
    MAX_LIST_ITEMS = 65536, /* of a stored list, map or queue */
    MAX_POLYGON_POINTS = 4096,
    MAX_WAITING_SIGNALS = 16384, /* of one kind, for one agent */
    MAX_LISTED_PROBLEMS = 100,   /* errors, and rejections, in one reply */
    FUEL_PER_MESSAGE = 250,      /* for whatever outlasts the think, such as an event */
    FUEL_PER_THINK = 1000000     /* about one unit per list item, operator and node in a loop */
};

#endif
