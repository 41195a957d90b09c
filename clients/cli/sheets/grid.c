#include "sheets/grid.h"

#include <csv.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include "sheets/text.h"

/* ICU tells the encoding, and converts from it. Returns NULL if it cannot. */
static const char *convert_to_utf8(Arena *arena, const char *bytes, size_t *size,
                                   const char **encoding) {
    enum { MOST_BYTES_PER_BYTE = 4 };
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, bytes, (int32_t)*size, &status);
    const UCharsetMatch *match = ucsdet_detect(detector, &status);
    *encoding = match ? scratch_format(arena, "%s", ucsdet_getName(match, &status)) : NULL;
    ucsdet_close(detector);
    if (!*encoding) return NULL;
    size_t room = *size * MOST_BYTES_PER_BYTE + 1;
    char *text = scratch_take(arena, room);
    *size = (size_t)ucnv_convert("UTF-8", *encoding, text, (int32_t)room, bytes, (int32_t)*size,
                                 &status);
    return U_SUCCESS(status) ? text : NULL;
}

char *decode_text(Arena *arena, const char *bytes, size_t size, const char **guessed) {
    const char *encoding = "UTF-8";
    if (!text_is_utf8(bytes, size) || memchr(bytes, 0, size))
        bytes = convert_to_utf8(arena, bytes, &size, &encoding);
    if (!bytes || memchr(bytes, 0, size)) return NULL;
    size_t bom_size = text_bom_size(bytes, size);
    *guessed = bom_size || strcmp(encoding, "UTF-8") == 0 ? NULL : encoding;
    char *text = scratch_take(arena, size + 1), *end = text;
    for (size_t i = bom_size; i < size; i++) {
        if (bytes[i] != '\r') *end++ = bytes[i];
        else if (i + 1 == size || bytes[i + 1] != '\n') *end++ = '\n';
    }
    *end = 0;
    return text;
}

typedef struct {
    Arena *arena;
    Grid grid;
    GridRow row;
    bool has_text; /* in `row` */
} GridBuilder;

static void add_cell(void *text, size_t size, void *context) {
    GridBuilder *builder = context;
    const char *cell = size ? text_trimmed(builder->arena, text, size) : "";
    builder->has_text |= cell[0] != 0;
    PUSH_IN(builder->arena, builder->row.cells, cell);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    GridBuilder *builder = context;
    if (builder->has_text) {
        PUSH_IN(builder->arena, builder->grid.rows, builder->row);
        builder->row = (GridRow){builder->row.number};
    }
    builder->row.number++;
    builder->row.cells.count = 0;
    builder->has_text = false;
}

Grid grid_parse(Arena *arena, const char *text, char separator) {
    GridBuilder builder = {arena, {separator}, {1}};
    struct csv_parser parser;
    /* Google Sheets does not escape the quotes in a file with tabs. */
    csv_init(&parser, CSV_REPALL_NL | (separator == '\t' ? 0 : CSV_STRICT));
    csv_set_delim(&parser, (unsigned char)separator);
    size_t size = strlen(text);
    csv_set_blk_size(&parser, size + 1);
    bool is_read = csv_parse(&parser, text, size, add_cell, end_row, &builder) == size;
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (!is_read || csv_fini(&parser, add_cell, end_row, &builder) != 0) {
        builder.grid.broken_row = builder.row.number;
        builder.grid.broken_column = (uint32_t)builder.row.cells.count;
    }
    csv_free(&parser);
    return builder.grid;
}
