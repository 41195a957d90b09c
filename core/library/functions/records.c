/* Makes records and maps, and reads the members of records and the columns of tables. Only the
 * compiler calls these, so their signatures do not tell their real operands. */
#include "eval/call.h"
#include "library/functions/table_columns.h"
#include "library/functions/tables.h"
#include "value/record.h"

static Values make_record(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Register buffer;
    FOR_EACH_LANE (lane, lanes) out[lane].object = record_temporary(tick->temporaries, expr->type);
    for (size_t i = 0; i < expr->operand_count; i++) {
        const TypeField *field = &expr->type->fields[i];
        unsigned width = field->type->width;
        Values values = expr_eval(tick, expr->operands[i], lanes, buffer);
        lanes = values.valid;
        FOR_EACH_LANE (lane, lanes)
            cells_copy(&out[lane].object->cells[field->offset], &values.cells[lane * width], width);
    }
    return (Values){out, lanes};
}

/* A key that is `none` gives no value. */
static Values make_map(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Register buffer;
    Cell *entries[LANE_COUNT];
    size_t count = expr->operand_count / 2, stride = type_stride(expr->type);
    FOR_EACH_LANE (lane, lanes) entries[lane] = TAKE_ARRAY(tick->temporaries, Cell, count * stride);
    for (size_t i = 0; i < expr->operand_count; i++) {
        bool is_key = i % 2 == 0;
        unsigned width = expr->operands[i]->type->width;
        Values values = is_key ? expr_eval_present(tick, expr->operands[i], lanes, buffer)
                               : expr_eval(tick, expr->operands[i], lanes, buffer);
        lanes = values.valid;
        FOR_EACH_LANE (lane, lanes)
            cells_copy(&entries[lane][i / 2 * stride + (is_key ? MAP_KEY : ENTRY_HEAD)],
                       &values.cells[lane * width], width);
    }
    FOR_EACH_LANE (lane, lanes)
        out[lane].object =
            map_temporary(tick->entities, tick->temporaries, expr->type, entries[lane], count);
    return (Values){out, lanes};
}

static Values read_member(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell buffer[LANE_COUNT];
    const TypeField *field = expr_field(expr);
    Values records = expr_eval(tick, expr->operands[0], lanes, buffer);
    FOR_EACH_LANE (lane, records.valid)
        value_read(tick->entities, field->type, record_value(records.cells[lane].object, field),
                   &out[lane * field->type->width]);
    return (Values){out, records.valid};
}

static Values read_column(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell buffer[LANE_COUNT];
    const TypeField *field = expr_field(expr);
    Values rows = expr_eval(tick, expr->operands[0], lanes, buffer);
    unsigned width = field->type->width;
    if (width == 1) read_column_cells(expr, rows.cells, rows.valid, out);
    FOR_EACH_LANE (lane, width == 1 ? 0 : rows.valid)
        cells_copy(&out[lane * width], table_value(field, rows.cells[lane].i), width);
    return (Values){out, rows.valid};
}

#define ON_EVERY_ISA(code)                                                                         \
    { [ISA_PORTABLE] = (code), [ISA_AVX2] = (code) }

const Function record_functions[] = {
    {"`{map}`() -> T", .eval = ON_EVERY_ISA(make_map), .opcode = OP_MAKE_MAP},
    {"`{record}`() -> T", .eval = ON_EVERY_ISA(make_record), .opcode = OP_MAKE_RECORD},
    {"`{member}`(record: T, number: int) -> U", .eval = ON_EVERY_ISA(read_member),
     .opcode = OP_RECORD_MEMBER},
    {"`{column}`(row: T, number: int) -> U", .eval = ON_EVERY_ISA(read_column),
     .wide = &read_column_wide, .opcode = OP_TABLE_COLUMN},
    {0}};
