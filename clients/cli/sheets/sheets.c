#include "sheets/sheets.h"

#include <thicket/wire/file.h>

#include "sheets/cells.h"
#include "sheets/sheet.h"

enum { MOST_SHEET_MEBIBYTES = 16 };

/* A part of an expanded source. It lasts until the next part begins. */
typedef struct {
    size_t offset;
    const Sheet *sheet; /* NULL for text of the written source */
    const GridRow *row;
    size_t column;
    size_t written_offset; /* of text of the written source */
} Part;

typedef struct ExpandedSource {
    thk_source written;
    SourceText text;
    VECTOR(Part) parts;
} ExpandedSource;

static void print_in_source(const Sheets *sheets, thk_source source, thk_range range, bool is_error,
                            const char *message) {
    thk_document *document = thk_document_create(source);
    thk_document_add_error(document, range, message);
    thk_diagnostics found = thk_document_diagnostics(document);
    /* The document also has the lexer's errors, one of which may be at the same place. */
    for (size_t i = 0; i < found.count; i++) {
        thk_diagnostic item = found.items[i];
        item.is_error = is_error;
        if (item.line != range.line || strcmp(item.message, message) != 0) continue;
        sheets->print(&item);
        break;
    }
    thk_diagnostics_free(&found);
    thk_document_destroy(document);
}

/* ---- Reading ---- */

static bool read_sheet(const Sheets *sheets, Sheet *sheet, const thk_source *source) {
    thk_buffer file = {0};
    thk_error error;
    bool is_read = thk_file_read(sheet->path, MOST_SHEET_MEBIBYTES, &file, &error) == THK_OK;
    if (is_read) is_read = sheet_read(sheet, file.data, file.size);
    else
        print_in_source(sheets, *source, sheet->table->file_range, true,
                        scratch_format(sheet->arena, "%s: %s", sheet->path, error.message));
    thk_buffer_free(&file);
    return is_read;
}

/* ---- Inserting ---- */

static void begin_part(ExpandedSource *source, Part part) {
    part.offset = source->text.bytes.count;
    PUSH_IN(source->text.arena, source->parts, part);
}

static void copy_written(ExpandedSource *source, size_t begin, size_t end) {
    begin_part(source, (Part){.written_offset = begin});
    source_add_bytes(&source->text, source->written.text + begin, end - begin);
}

static void write_cells(ExpandedSource *source, Sheet *sheet, const GridRow *row) {
    SourceText *text = &source->text;
    const char *separator = "";
    for (size_t i = 0; i < sheet->table->columns.count && !sheet_is_stopped(sheet); i++) {
        const Column *column = &sheet->table->columns.items[i];
        const char *cell = row_cell(row, sheet->columns[i]);
        CellKind kind = column->type->kind;
        if (!cell[0] && column->has_default) continue;
        begin_part(source, (Part){.sheet = sheet, .row = row, .column = sheet->columns[i]});
        source_add(text, separator);
        source_add_quoted(text, '`', column->name);
        source_add(text, ": ");
        separator = ", ";
        const char *problem = cell[0] || kind == CELL_STRING || kind == CELL_LIST
                                  ? cell_write(text, cell, column->type, sheet->style)
                                  : "the cell is empty, and the column has no default";
        if (problem) sheet_error(sheet, row, sheet->columns[i], "%s", problem);
    }
}

static void write_row(ExpandedSource *source, Sheet *sheet, SheetRow row) {
    SourceText *text = &source->text;
    begin_part(source, (Part){.sheet = sheet, .row = row.cells, .column = sheet->name_column});
    source_add_quoted(text, '`', row.name);
    const char *former_name = row_cell(row.cells, sheet->former_name_column);
    if (former_name[0]) {
        begin_part(source,
                   (Part){.sheet = sheet, .row = row.cells, .column = sheet->former_name_column});
        source_add(text, " was ");
        source_add_quoted(text, '`', former_name);
    }
    source_add(text, "(");
    write_cells(source, sheet, row.cells);
    source_add(text, ") ");
}

static bool write_rows(ExpandedSource *source, Sheet *sheet) {
    begin_part(source, (Part){.sheet = sheet});
    source_add(&source->text, " { ");
    for (size_t i = 0; i < sheet->rows.count; i++) {
        write_row(source, sheet, sheet->rows.items[i]);
        if (source->text.bytes.count > THK_MAX_SOURCE_BYTES)
            return sheet_error(sheet, sheet->rows.items[i].cells, NO_COLUMN,
                               "with this row, the brain's source passes the limit of %d bytes",
                               THK_MAX_SOURCE_BYTES);
    }
    source_add(&source->text, "}");
    return !sheet->error_count;
}

/* `first` and the `count` - 1 sheets after it are those of this source. */
static bool expand_source(Sheets *sheets, thk_source *source, Sheet *first, size_t count) {
    ExpandedSource expanded = {*source, {first->arena}};
    bool is_sound = true;
    size_t copied = 0;
    for (Sheet *sheet = first; sheet < first + count; sheet++) {
        copy_written(&expanded, copied, sheet->table->rows_offset);
        copied = sheet->table->rows_offset;
        is_sound &= write_rows(&expanded, sheet);
    }
    copy_written(&expanded, copied, source->size);
    source->text = expanded.text.bytes.items;
    source->size = expanded.text.bytes.count;
    PUSH_IN(first->arena, sheets->expanded, expanded);
    return is_sound;
}

bool sheets_insert_rows(Sheets *sheets, Arena *arena, thk_source *sources, size_t count) {
    FileTables tables = find_file_tables(arena, sources, count);
    Sheet *all = NEW_ARRAY(arena, Sheet, tables.count);
    bool is_sound = true;
    /* A cell may name a row of any sheet, so all are read before any is inserted. */
    for (size_t i = 0; i < tables.count; i++) {
        const FileTable *table = &tables.items[i];
        const thk_source *source = &sources[table->file_range.source];
        all[i] = (Sheet){arena, table, sheets->locate(sheets->context, source, table->file),
                         sheets->print};
        is_sound &= read_sheet(sheets, &all[i], source);
    }
    if (!is_sound) return false;
    for (size_t first = 0, end = 0; first < tables.count; first = end) {
        uint32_t source = tables.items[first].file_range.source;
        while (end < tables.count && tables.items[end].file_range.source == source) end++;
        is_sound &= expand_source(sheets, &sources[source], &all[first], end - first);
    }
    return is_sound;
}

/* ---- Finding the place of a diagnostic ---- */

/* Counts lines and columns as the compiler does. */
static size_t offset_of(const SourceText *source, const thk_diagnostic *item, size_t *line_offset) {
    const char *text = source->bytes.items;
    size_t size = source->bytes.count, at = text_bom_size(text, size);
    for (uint32_t line = 1; line < item->line && at < size; at++)
        line += text[at] == '\n' || (text[at] == '\r' && (at + 1 == size || text[at + 1] != '\n'));
    *line_offset = at;
    for (uint32_t column = 1; column < item->column && at < size; column++) {
        do at++;
        while (at < size && (text[at] & 0xc0) == 0x80);
    }
    return at;
}

/* Returns false if the diagnostic's line has no inserted rows, so that it is right as it is. */
static bool print_at_written_place(const Sheets *sheets, const ExpandedSource *source,
                                   const thk_diagnostic *item) {
    size_t line_offset = 0, offset = offset_of(&source->text, item, &line_offset);
    const Part *part = source->parts.items, *last = part + source->parts.count - 1;
    while (part < last && part[1].offset <= offset) part++;
    if (part->sheet) {
        sheet_print(part->sheet, part->row, part->column, item->is_error, item->message);
        return true;
    }
    const char *text = source->text.bytes.items;
    bool has_rows_before = part != source->parts.items && part->offset >= line_offset;
    bool has_rows_after = part < last && !memchr(text + offset, '\n', part[1].offset - offset);
    if (!has_rows_before && !has_rows_after) return false;
    thk_range range = {0, item->line, (uint32_t)(part->written_offset + offset - part->offset), 0};
    print_in_source(sheets, source->written, range, item->is_error, item->message);
    return true;
}

bool sheets_print_moved(const Sheets *sheets, const thk_diagnostic *item) {
    for (size_t i = 0; item->file && i < sheets->expanded.count; i++) {
        const ExpandedSource *source = &sheets->expanded.items[i];
        if (strcmp(source->written.name, item->file) == 0)
            return print_at_written_place(sheets, source, item);
    }
    return false;
}
