/* Records, and the columns of tables.
 *
 * A record is an Object with one item, which is the values of its members side by side. NULL is the
 * record in which every member has its default. A table is an enum, so its value is only the index
 * of a row. The cells of its columns are in the brain. */
#ifndef THICKET_VALUE_RECORD_H
#define THICKET_VALUE_RECORD_H

#include "value/value.h"

/* A record's member, or a table's column. */
typedef struct TypeField {
    const char *name;
    const Type *type;
    uint32_t offset; /* in a record's cells */
    Cell initial[MAX_WIDTH];
    Cell *column;         /* of a table: a value for each row */
    uint64_t column_hash; /* of those values */
} TypeField;

static inline const Cell *record_value(const Object *record, const TypeField *field) {
    return record ? &record->cells[field->offset] : field->initial;
}

static inline const Cell *table_value(const TypeField *field, int64_t row) {
    return &field->column[row * field->type->width];
}

/* A temporary record for the caller to fill. */
static inline Object *record_temporary(Arena *arena, const Type *type) {
    return object_temporary(arena, 1, type->record_cells * sizeof(Cell));
}

/* Writes every member's default. Defaults are constants, so they need no reference. */
static inline Object *record_fill_with_defaults(const Type *type, Object *record) {
    for (const TypeField *field = type->fields; field < type->fields + type->field_count; field++)
        cells_copy(&record->cells[field->offset], field->initial, field->type->width);
    return record;
}

#endif
