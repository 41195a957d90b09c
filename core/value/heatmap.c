/* Reads heatmaps and their patches from the wire, and describes a heatmap. */
#include "value/heatmap.h"

#include "value/convert.h"

#include <math.h>

enum { MOST_SHOWN_CELLS = 256 };

/* A rectangle of values from the game: a patch, or a whole heatmap. */
typedef struct {
    bool is_whole;
    Cell head[HEATMAP_HEAD]; /* of the heatmap that it is written to */
    size_t at[2], size[2];   /* in columns and rows */
    thk_value values;        /* one for each cell, or one number for all */
    double scale;
} Patch;

static size_t cell_count(const Cell *head) {
    return (size_t)(head[HEATMAP_COLUMNS].f * head[HEATMAP_ROWS].f);
}

bool heatmap_is_sound(const Object *map) {
    if (map->count <= HEATMAP_HEAD || map->count - HEATMAP_HEAD > MAX_HEATMAP_CELLS) return false;
    double columns = map->cells[HEATMAP_COLUMNS].f, rows = map->cells[HEATMAP_ROWS].f;
    return map->cells[HEATMAP_CELL].f > 0 && columns >= 1 && columns == floor(columns) &&
           rows == floor(rows) && columns * rows == map->count - HEATMAP_HEAD;
}

/* ---- Checking. Each function returns NULL, or what is wrong. ---- */

static const char *check_keys(Arena *arena, thk_value given, bool is_whole) {
    for (size_t i = 0; i < given.count; i++) {
        thk_value key = given.as.entries[i].key;
        bool is_known = thk_is_text(key, "size") || thk_is_text(key, "values") ||
                        thk_is_text(key, "scale") ||
                        (is_whole ? thk_is_text(key, "origin") || thk_is_text(key, "cell")
                                  : thk_is_text(key, "at"));
        if (!is_known)
            return wire_under_key(arena, key,
                                  is_whole ? "a heatmap has origin, cell, size, values and scale"
                                           : "a patch has at, size, values and scale");
    }
    return NULL;
}

static const char *read_pair(Arena *arena, thk_value given, const char *key, uint64_t least,
                             size_t *out) {
    thk_value pair = thk_get(given, key);
    bool is_sound = wire_is_list(pair) && pair.count == 2;
    for (size_t i = 0; is_sound && i < 2; i++) {
        uint64_t number = 0;
        is_sound = thk_to_uint(thk_item(pair, i), &number) && number >= least &&
                   number <= MAX_HEATMAP_CELLS;
        out[i] = (size_t)number;
    }
    return is_sound ? NULL
                    : scratch_format(arena, "'%s' needs two whole numbers from %d to %d", key,
                                     (int)least, MAX_HEATMAP_CELLS);
}

static const char *read_head(Arena *arena, thk_value given, Patch *patch) {
    thk_value origin = thk_get(given, "origin"), cell = thk_get(given, "cell");
    Cell corner[VEC_WIDTH] = {0};
    const char *problem =
        origin.kind == THK_NIL ? NULL : value_from_wire(NULL, arena, &vec_type, origin, corner);
    if (problem) return wire_under_key(arena, thk_string("origin"), problem);
    Cell *head = patch->head;
    if (!thk_to_float(cell, &head[HEATMAP_CELL].f) || head[HEATMAP_CELL].f <= 0)
        return wire_mismatch(arena, "a width above 0 for 'cell', or 'at' for a patch", cell);
    head[HEATMAP_X] = corner[0];
    head[HEATMAP_Y] = corner[1];
    head[HEATMAP_COLUMNS].f = (double)patch->size[0];
    head[HEATMAP_ROWS].f = (double)patch->size[1];
    if (head[HEATMAP_COLUMNS].f * head[HEATMAP_ROWS].f <= MAX_HEATMAP_CELLS) return NULL;
    return scratch_format(arena, "a heatmap has at most %d cells, and this has %zu by %zu",
                          MAX_HEATMAP_CELLS, patch->size[0], patch->size[1]);
}

/* `head` is NULL if there is no heatmap yet. */
static const char *read_place(Arena *arena, thk_value given, const Cell *head, Patch *patch) {
    if (!head) return "a patch needs a whole heatmap first";
    memcpy(patch->head, head, sizeof patch->head);
    const char *problem = read_pair(arena, given, "at", 0, patch->at);
    size_t columns = (size_t)head[HEATMAP_COLUMNS].f, rows = (size_t)head[HEATMAP_ROWS].f;
    if (problem ||
        (patch->at[0] + patch->size[0] <= columns && patch->at[1] + patch->size[1] <= rows))
        return problem;
    return scratch_format(
        arena, "a patch of %zu by %zu at [%zu, %zu] is outside the %zu by %zu cells",
        patch->size[0], patch->size[1], patch->at[0], patch->at[1], columns, rows);
}

static thk_value given_value(const Patch *patch, size_t index) {
    return wire_is_list(patch->values) ? thk_item(patch->values, index) : patch->values;
}

static bool scaled_value(const Patch *patch, size_t index, double *out) {
    if (!thk_to_float(given_value(patch, index), out)) return false;
    *out *= patch->scale;
    return isfinite(*out);
}

static const char *read_values(Arena *arena, thk_value given, Patch *patch) {
    thk_value scale = thk_get(given, "scale");
    patch->scale = 1;
    if (scale.kind != THK_NIL && !thk_to_float(scale, &patch->scale))
        return wire_mismatch(arena, "a finite number for 'scale'", scale);
    patch->values = thk_get(given, "values");
    size_t count = wire_is_list(patch->values) ? patch->size[0] * patch->size[1] : 1;
    if (wire_is_list(patch->values) && patch->values.count != count)
        return scratch_format(arena, "%zu by %zu cells need %zu values, and this has %u",
                              patch->size[0], patch->size[1], count, patch->values.count);
    for (size_t i = 0; i < count; i++) {
        double value = 0;
        if (!scaled_value(patch, i, &value))
            return scratch_format(
                arena, "item %zu of 'values': %s", i,
                wire_mismatch(arena, "a number that is finite when scaled", given_value(patch, i)));
    }
    return NULL;
}

static const char *read_patch(Arena *arena, thk_value given, const Cell *head, Patch *patch) {
    if (given.kind != THK_MAP) return wire_mismatch(arena, "a heatmap or a patch", given);
    *patch = (Patch){.is_whole = thk_get(given, "at").kind == THK_NIL};
    const char *problem = check_keys(arena, given, patch->is_whole);
    if (!problem) problem = read_pair(arena, given, "size", 1, patch->size);
    if (!problem)
        problem = patch->is_whole ? read_head(arena, given, patch)
                                  : read_place(arena, given, head, patch);
    return problem ? problem : read_values(arena, given, patch);
}

/* ---- Writing ---- */

/* Makes `stored` an object that has the patch's head, and that nothing else holds. Returns whether
 * the head is new. */
static bool prepare_object(Heap *heap, Cell *stored, const Patch *patch) {
    Object *old = stored->object;
    bool is_new = !old;
    for (size_t i = 0; old && i < HEATMAP_HEAD; i++)
        is_new |= old->cells[i].bits != patch->head[i].bits;
    if (!is_new && old->references == 1) return false;
    stored->object =
        is_new ? object_create(heap, &heatmap_type, HEATMAP_HEAD + cell_count(patch->head))
               : object_copy(heap, &heatmap_type, old);
    memcpy(stored->object->cells, patch->head, sizeof patch->head);
    object_release(heap, &heatmap_type, old);
    return is_new;
}

/* Returns whether any value has changed. */
static bool write_values(Object *map, const Patch *patch) {
    size_t columns = (size_t)map->cells[HEATMAP_COLUMNS].f, index = 0;
    bool differs = false;
    for (size_t row = patch->at[1]; row < patch->at[1] + patch->size[1]; row++) {
        Cell *cell = &map->cells[HEATMAP_HEAD + row * columns + patch->at[0]];
        for (size_t left = patch->size[0]; left; left--) {
            Cell value = {0};
            scaled_value(patch, index++, &value.f);
            differs |= cell->bits != value.bits;
            *cell++ = value;
        }
    }
    return differs;
}

const char *heatmap_receive(Heap *heap, Arena *arena, Cell *stored, thk_value given,
                            bool *has_changed) {
    enum { MOST_WRITTEN_CELLS = 2 * MAX_HEATMAP_CELLS };
    if (wire_is_none(given)) {
        *has_changed |= stored->object != NULL;
        object_release(heap, &heatmap_type, stored->object);
        stored->object = NULL;
        return NULL;
    }
    bool is_array = given.kind == THK_ARRAY;
    VECTOR(Patch) patches = {0};
    size_t written = 0;
    for (size_t i = 0; i < (is_array ? given.count : 1); i++) {
        const Cell *head = i                ? patches.items[i - 1].head
                           : stored->object ? stored->object->cells
                                            : NULL;
        Patch patch = {0};
        const char *problem = read_patch(arena, is_array ? given.as.items[i] : given, head, &patch);
        /* One number can fill any rectangle, so the size of a request does not bound its work. */
        if (!problem && (written += patch.size[0] * patch.size[1]) > MOST_WRITTEN_CELLS)
            problem =
                scratch_format(arena, "one array writes at most %d cells", MOST_WRITTEN_CELLS);
        if (problem) return is_array ? scratch_format(arena, "item %zu: %s", i, problem) : problem;
        PUSH_IN(arena, patches, patch);
    }
    for (size_t i = 0; i < patches.count; i++) {
        *has_changed |= prepare_object(heap, stored, &patches.items[i]);
        *has_changed |= write_values(stored->object, &patches.items[i]);
    }
    return NULL;
}

/* ---- Describing ---- */

static thk_value floats_to_wire(Arena *arena, const Cell *cells, size_t count) {
    thk_value *items = TAKE_ARRAY(arena, thk_value, count);
    for (size_t i = 0; i < count; i++) items[i] = thk_float(cells[i].f);
    return thk_array(items, count);
}

static WireMap head_to_wire(Arena *arena, const Cell *head) {
    WireMap wire = {0};
    thk_value *size = TAKE_ARRAY(arena, thk_value, 2);
    size[0] = thk_uint((uint64_t)head[HEATMAP_COLUMNS].f);
    size[1] = thk_uint((uint64_t)head[HEATMAP_ROWS].f);
    wire_put(arena, &wire, "origin", floats_to_wire(arena, &head[HEATMAP_X], 2));
    wire_put(arena, &wire, "cell", thk_float(head[HEATMAP_CELL].f));
    wire_put(arena, &wire, "size", thk_array(size, 2));
    return wire;
}

thk_value heatmap_to_wire(Arena *arena, const Object *map) {
    if (!map) return thk_nil();
    WireMap wire = head_to_wire(arena, map->cells);
    size_t count = cell_count(map->cells);
    if (count <= MOST_SHOWN_CELLS)
        wire_put(arena, &wire, "values", floats_to_wire(arena, &map->cells[HEATMAP_HEAD], count));
    return wire_map(wire);
}

/* The middle of the nth group of `step` among `count` cells. The last group may be smaller. */
static size_t middle_of_group(size_t nth, size_t step, size_t count) {
    size_t first = nth * step;
    return first + (count - first < step ? count - first : step) / 2;
}

WireMap heatmap_preview(Arena *arena, const Object *map) {
    const Cell *head = map->cells;
    size_t columns = (size_t)head[HEATMAP_COLUMNS].f, rows = (size_t)head[HEATMAP_ROWS].f;
    size_t step = ((columns > rows ? columns : rows) - 1) / MAX_PREVIEW_SIDE + 1;
    size_t width = (columns + step - 1) / step, height = (rows + step - 1) / step;
    double *values = TAKE_ARRAY(arena, double, width *height);
    for (size_t y = 0; y < height; y++) {
        const Cell *row = &head[HEATMAP_HEAD + middle_of_group(y, step, rows) * columns];
        for (size_t x = 0; x < width; x++)
            values[y * width + x] = row[middle_of_group(x, step, columns)].f;
    }
    double cell = head[HEATMAP_CELL].f;
    Cell reduced[HEATMAP_HEAD] = {head[HEATMAP_X],
                                  head[HEATMAP_Y],
                                  {.f = cell * (double)step},
                                  {.f = (double)width},
                                  {.f = (double)height}};
    Cell end[] = {{.f = head[HEATMAP_X].f + cell * (double)columns},
                  {.f = head[HEATMAP_Y].f + cell * (double)rows}};
    WireMap wire = head_to_wire(arena, reduced);
    wire_put(arena, &wire, "end", floats_to_wire(arena, end, 2));
    wire_put(arena, &wire, "values", thk_packed(THK_F64, values, width * height));
    return wire;
}

thk_value heatmap_lend(Arena *arena, const Object *map) {
    if (!map) return thk_nil();
    WireMap wire = head_to_wire(arena, map->cells);
    wire_put(arena, &wire, "values",
             thk_packed(THK_F64, &map->cells[HEATMAP_HEAD], cell_count(map->cells)));
    return wire_map(wire);
}
