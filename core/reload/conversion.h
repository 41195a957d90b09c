/* Moves stored values from a variable of the old brain to a variable of the new brain. */
#ifndef THICKET_RELOAD_CONVERSION_H
#define THICKET_RELOAD_CONVERSION_H

#include "base/lanes.h"
#include "value/entities.h"
#include "value/record.h"

#include <stdatomic.h>

/* Both are NULL if the new record has no member that can take the values. */
typedef struct {
    const TypeField *to;
    const struct Conversion *conversion;
} FieldConversion;

/* How a value of one type becomes a value of another. An int becomes a float, and the members of an
 * enum or a record keep their names, also inside a collection. */
typedef struct Conversion {
    const Type *from, *to;
    bool changes;  /* some value gets other bits */
    bool can_fail; /* an enum or a record has lost a member */
    /* A value may point to a constant of the old brain. It gets a copy, since that brain goes. */
    bool may_hold_constants;
    const uint32_t *members; /* by old member: the new one, or NO_MATCH */
    const struct Conversion *element, *key;
    const FieldConversion *fields; /* by old member of a record */
} Conversion;

/* Written values that a reload would discard, under the name that permits it. */
typedef struct {
    const char *name, *cause;
    const char *advice; /* how to keep the values */
    const char *unit;   /* what `count` counts: "value", "agent" or "signal" */
    bool is_permitted;
    atomic_size_t count; /* over all worlds that have been checked */
} Loss;

typedef struct {
    const Variable *from;
    const Variable *to;           /* NULL if the new brain has no place for the values */
    const Conversion *conversion; /* set with `to` */
    bool checks_values;           /* a value may not fit, for its member or its range */
    bool resets_unwritten;        /* the default is not the same */
    bool keeps_old_default;       /* the unwritten values become written instead */
    Loss *loss;                   /* NULL unless written values may be lost */
} VariableEdit;

/* Whether values_move has anything to do. */
static inline bool variable_edit_has_work(const VariableEdit *edit) {
    return edit->to && (edit->conversion->changes || edit->conversion->may_hold_constants ||
                        edit->checks_values || edit->resets_unwritten);
}

typedef struct {
    const Conversion *conversion;
    Object *old, *converted; /* each holds a reference */
} SharedObject;

/* Handles an object that many values share only once, and keeps it shared. The caller sets the
 * first three members. */
typedef struct Converter {
    const Entities *entities;
    Heap *world_heap, *buffers;
    IdMap known;
    VECTOR(SharedObject) shared;
    bool has_forbidden_loss; /* set by loss_add */
} Converter;

void converter_free(Converter *converter);

static inline void loss_add(Converter *converter, Loss *loss, size_t count) {
    if (!count) return;
    atomic_fetch_add(&loss->count, count);
    converter->has_forbidden_loss |= !loss->is_permitted;
}

/* Whether all of the value survives. `range` is the variable whose range it must be in, or NULL. */
bool value_fits(Converter *converter, const Conversion *conversion, const Variable *range,
                const Cell *value);
/* Converts a stored value in place. A collection loses the items that do not fit, and such
 * members of a record get their defaults. */
void value_convert(Converter *converter, const Conversion *conversion, const Variable *range,
                   Cell *value);

/* The next two take up to 64 values that are side by side, as in a block or a part of a column. */

/* Of `lanes`, those whose value does not survive whole. */
Lanes values_unfit(Converter *converter, const VariableEdit *edit, const Cell *cells, Lanes lanes);
/* Gives `lanes` their values under the new brain. A value that does not fit becomes the default.
 * `written` is NULL unless the variable is declared. */
void values_move(Converter *converter, const VariableEdit *edit, Cell *cells, Lanes lanes,
                 Lanes *written);

#endif
