/* The game's copy of the brain's tables, so that a designer keeps each number in one place. */
#ifndef THICKET_EXAMPLES_ZONE_TABLES_H
#define THICKET_EXAMPLES_ZONE_TABLES_H

#include <thicket/client.h>

enum { MAX_ROWS = 128, TEXT_SIZE = 48 };

/* A row of creatures.csv, or a class of hero. */
typedef struct {
    char name[TEXT_SIZE], pack[TEXT_SIZE], glyph[TEXT_SIZE];
    double speed;          /* cells per second */
    double damage, armour; /* armour divides the damage that it takes */
    double reach;
    bool is_hero;
} Kind;

typedef struct {
    char name[TEXT_SIZE];
    double cast_time, range, radius, damage, stuns_for, healing;
} Ability;

typedef struct {
    Kind kinds[MAX_ROWS];
    Ability abilities[MAX_ROWS];
    size_t kind_count, ability_count;
} Tables;

thk_status tables_read(Tables *tables, thk_client *client, const char *world, thk_error *error);

/* The name must be that of a row. */
const Kind *tables_kind(const Tables *tables, const char *name);
const Ability *tables_ability(const Tables *tables, const char *name);

#endif
