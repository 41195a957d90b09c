#include "recipes.h"

#include <containers/arena.h>
#include <math.h>
#include <string.h>

#include "support/system.h"

/* A var, a map, or one key of a map, such as "stock[plank]". */
typedef struct {
    const char *name;
    long least, most, value;
    long change; /* by the step that is being taken */
} Amount;

typedef struct {
    Arena arena;
    VECTOR(Amount) amounts;
    const char *at; /* the text that is read next */
    bool is_wrong;
} Replay;

static bool skip(Replay *replay, const char *text) {
    replay->at += strspn(replay->at, " \n");
    if (strncmp(replay->at, text, strlen(text)) != 0) return false;
    replay->at += strlen(text);
    return true;
}

static void expect(Replay *replay, const char *text) { replay->is_wrong |= !skip(replay, text); }

static bool read_number(Replay *replay, long *number) {
    char *end = NULL;
    *number = strtol(replay->at, &end, 10);
    bool is_number = end != replay->at;
    replay->at = end;
    return is_number;
}

static const char *read_name(Replay *replay) {
    skip(replay, "");
    size_t size = strspn(replay->at, "abcdefghijklmnopqrstuvwxyz0123456789_[]");
    replay->at += size;
    return scratch_text(&replay->arena, replay->at - size, size);
}

static Amount *find_amount(Replay *replay, const char *name, size_t size) {
    for (size_t i = 0; i < replay->amounts.count; i++) {
        Amount *amount = &replay->amounts.items[i];
        if (strlen(amount->name) == size && memcmp(amount->name, name, size) == 0) return amount;
    }
    return NULL;
}

/* A key that is new gets the range of its map. The result is valid until the next call. */
static Amount *read_amount(Replay *replay) {
    const char *name = read_name(replay);
    Amount *amount = find_amount(replay, name, strlen(name));
    if (amount) return amount;
    const Amount *map = find_amount(replay, name, strcspn(name, "["));
    replay->is_wrong |= !map;
    Amount key = {name, map ? map->least : 0, map ? map->most : 0};
    PUSH_IN(&replay->arena, replay->amounts, key);
    return &replay->amounts.items[replay->amounts.count - 1];
}

static long read_factor(Replay *replay) {
    long value = 0;
    if (read_number(replay, &value)) return value;
    if (!skip(replay, "sum(values(")) return read_amount(replay)->value;
    const char *prefix = scratch_format(&replay->arena, "%s[", read_name(replay));
    expect(replay, "))");
    for (size_t i = 0; i < replay->amounts.count; i++) {
        const Amount *key = &replay->amounts.items[i];
        if (strncmp(key->name, prefix, strlen(prefix)) == 0) value += key->value;
    }
    return value;
}

static long read_sum(Replay *replay) {
    long sum = 0;
    do {
        long product = read_factor(replay);
        while (skip(replay, "*")) product *= read_factor(replay);
        sum += product;
    } while (skip(replay, "+"));
    return sum;
}

static void check_conditions(Replay *replay) {
    do {
        long left = read_sum(replay);
        if (skip(replay, ">=")) replay->is_wrong |= left < read_sum(replay);
        else if (skip(replay, "<=")) replay->is_wrong |= left > read_sum(replay);
        else if (skip(replay, "<")) replay->is_wrong |= left >= read_sum(replay);
        else replay->is_wrong = true;
    } while (skip(replay, ",") || skip(replay, "and "));
}

static void apply_effects(Replay *replay) {
    do {
        size_t index = (size_t)(read_amount(replay) - replay->amounts.items);
        bool subtracts = skip(replay, "-=");
        if (!subtracts) expect(replay, "+=");
        long change = read_sum(replay);
        replay->amounts.items[index].change += subtracts ? -change : change;
    } while (skip(replay, ","));
    for (size_t i = 0; i < replay->amounts.count; i++) {
        Amount *amount = &replay->amounts.items[i];
        amount->value += amount->change;
        amount->change = 0;
        replay->is_wrong |= amount->value < amount->least || amount->value > amount->most;
    }
}

static void read_vars(Replay *replay, const char *source) {
    for (replay->at = strstr(source, "var "); replay->at; replay->at = strstr(replay->at, "var ")) {
        expect(replay, "var ");
        Amount amount = {.name = read_name(replay)};
        if (!skip(replay, ": int in")) expect(replay, ": map<Item, int> in");
        replay->is_wrong |= !read_number(replay, &amount.least);
        expect(replay, "..");
        replay->is_wrong |= !read_number(replay, &amount.most);
        if (skip(replay, "=")) amount.value = read_sum(replay);
        PUSH_IN(&replay->arena, replay->amounts, amount);
    }
}

/* Returns the step's cost. */
static long take_step(Replay *replay, const char *source, thk_value action) {
    const char *heading = scratch_format(&replay->arena, "action %.*s {", TEXT(action));
    const char *found = strstr(source, heading);
    replay->at = found ? found : "";
    expect(replay, heading);
    if (skip(replay, "needs ")) check_conditions(replay);
    expect(replay, "effect ");
    apply_effects(replay);
    long cost = skip(replay, "cost ") ? read_sum(replay) : 1;
    expect(replay, "}");
    return cost;
}

double replay_recipes(const char *source, const char *goal, thk_value steps) {
    Replay replay = {0};
    read_vars(&replay, source);
    long cost = 0;
    for (uint32_t i = 0; i < steps.count && !replay.is_wrong; i++)
        cost += take_step(&replay, source, thk_get(thk_item(steps, i), "action"));
    replay.at = goal;
    check_conditions(&replay);
    bool is_right = !replay.is_wrong && !*replay.at;
    scratch_free(&replay.arena);
    return is_right ? (double)cost : NAN;
}
