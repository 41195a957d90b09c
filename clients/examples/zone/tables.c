#include "tables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *expression; /* about `row`; it gives a text or a number */
    size_t offset;          /* of the member that takes the value */
} Column;

#define COLUMN(type, member)                                                                       \
    { "row." #member, offsetof(type, member) }

static const Column kind_columns[] = {
    {"row", offsetof(Kind, name)}, COLUMN(Kind, pack),   COLUMN(Kind, glyph), COLUMN(Kind, speed),
    COLUMN(Kind, damage),          COLUMN(Kind, armour), COLUMN(Kind, reach), {0},
};

static const Column ability_columns[] = {
    {"row", offsetof(Ability, name)}, COLUMN(Ability, cast_time),
    COLUMN(Ability, range),           COLUMN(Ability, radius),
    COLUMN(Ability, damage),          COLUMN(Ability, stuns_for),
    COLUMN(Ability, healing),         {0},
};

typedef struct {
    const char *name;
    const Column *columns; /* ends with a zeroed entry */
    void *rows;
    size_t row_size, *row_count;
} Table;

static void store_cell(void *member, thk_value cell) {
    if (cell.kind == THK_TEXT) snprintf(member, TEXT_SIZE, "%.*s", (int)cell.count, cell.as.text);
    else thk_to_float(cell, member);
}

static thk_status read_table(Table table, thk_client *client, const char *world, thk_error *error) {
    for (const Column *column = table.columns; column->expression; column++) {
        char query[128];
        snprintf(query, sizeof query, "[%s for row in %s]", column->expression, table.name);
        thk_reply reply;
        if (thk_client_query(client, world, query, NULL, &reply) != THK_OK) {
            *error = reply.error;
            return error->status;
        }
        const thk_value cells = thk_get(reply.result, "value");
        if (cells.count > MAX_ROWS) {
            snprintf(error->message, sizeof error->message, "%s has more than %d rows", table.name,
                     MAX_ROWS);
            return error->status = THK_LIMIT;
        }
        *table.row_count = cells.count;
        for (uint32_t i = 0; i < cells.count; i++)
            store_cell((char *)table.rows + i * table.row_size + column->offset,
                       thk_item(cells, i));
    }
    return THK_OK;
}

thk_status tables_read(Tables *tables, thk_client *client, const char *world, thk_error *error) {
    const Table kinds = {"creatures.Creature", kind_columns, tables->kinds, sizeof(Kind),
                         &tables->kind_count};
    const Table abilities = {"abilities.Ability", ability_columns, tables->abilities,
                             sizeof(Ability), &tables->ability_count};
    thk_status status = read_table(kinds, client, world, error);
    return status == THK_OK ? read_table(abilities, client, world, error) : status;
}

const Kind *tables_kind(const Tables *tables, const char *name) {
    for (size_t i = 0; i < tables->kind_count; i++) {
        if (strcmp(tables->kinds[i].name, name) == 0) return &tables->kinds[i];
    }
    abort();
}

const Ability *tables_ability(const Tables *tables, const char *name) {
    for (size_t i = 0; i < tables->ability_count; i++) {
        if (strcmp(tables->abilities[i].name, name) == 0) return &tables->abilities[i];
    }
    abort();
}
