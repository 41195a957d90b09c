/* Checks the shape of a tick's input before anything changes, and lists rejected values. */
#include "engine/request.h"
#include "base/error.h"

#include "value/convert.h"

enum { REMEMBERED_KEYS = 16 };

typedef struct {
    const thk_world *world;
    Arena *arena;
    thk_error *error;
    /* The key at each position of the previous row. Rows tend to repeat their keys, so this saves
     * hashing them. */
    const UpdateKey *last_keys[REMEMBERED_KEYS];
} Checker;

static thk_status malformed(const Checker *checker, const char *position, const char *wanted,
                            thk_value value) {
    return error_set(checker->error, THK_BAD_REQUEST, "%s: %s", position,
                     wire_mismatch(checker->arena, wanted, value));
}

static const char *update_name(const Checker *checker, size_t index) {
    return scratch_format(checker->arena, "update[%zu]", index);
}

static bool same_text(thk_value a, thk_value b) {
    if (a.count != b.count) return false;
    for (uint32_t i = 0; i < a.count; i++) {
        if (a.as.text[i] != b.as.text[i]) return false;
    }
    return true;
}

static const UpdateKey *find_key(Checker *checker, thk_value name, size_t position) {
    const UpdateKey **last = &checker->last_keys[position % REMEMBERED_KEYS];
    if (!*last || !same_text((*last)->name, name))
        *last = names_find_sized(&checker->world->brain->update_keys, name.as.text, name.count);
    return *last;
}

static bool has_length(const UpdatePart *part, size_t ids) {
    thk_value column = part->entry->value;
    bool of_vecs = part->key && part->key->variable && part->key->variable->type == &vec_type;
    if (column.kind != THK_PACKED) return column.count == ids;
    /* A typed array of vecs has three numbers per id. Under an unknown key both lengths pass, and
     * the key is rejected later. */
    return column.count == ids * VEC_WIDTH ? of_vecs || !part->key
                                           : column.count == ids && !of_vecs;
}

static thk_status check_columns(const Checker *checker, Update *update, size_t index) {
    for (size_t i = 0; i < update->part_count; i++) {
        UpdatePart *part = &update->parts[i];
        thk_value column = part->entry->value;
        part->is_column = column.kind == THK_ARRAY || column.kind == THK_PACKED;
        if (!part->is_column || has_length(part, update->ids.count)) continue;
        return error_set(
            checker->error, THK_BAD_REQUEST, "%s: the column '%s' has %u values for %u ids%s",
            update_name(checker, index), wire_printable(checker->arena, part->entry->key),
            column.count, update->ids.count,
            column.kind == THK_PACKED ? " (a vec takes three)" : "");
    }
    return THK_OK;
}

static thk_status check_update(Checker *checker, thk_value map, size_t index, Update *update) {
    if (!wire_is_map(map)) return malformed(checker, update_name(checker, index), "a map", map);
    UpdatePart *parts = TAKE_ARRAY(checker->arena, UpdatePart, map.count);
    size_t count = 0;
    const thk_value *id = NULL;
    for (uint32_t i = 0; i < map.count; i++) {
        const thk_entry *entry = &map.as.entries[i];
        if (entry->key.kind != THK_TEXT)
            return malformed(checker, update_name(checker, index), "text as a key", entry->key);
        UpdatePart part = {find_key(checker, entry->key, i), entry, false};
        if (part.key && part.key->kind == KEY_ID) {
            id = &entry->value;
            continue;
        }
        /* `tree` goes first, so that a new agent's vars are written straight to the right block. */
        size_t position = part.key && part.key->kind == KEY_TREE ? 0 : count;
        if (position != count) parts[count] = parts[position];
        parts[position] = part;
        count++;
    }
    if (!id)
        return error_set(checker->error, THK_BAD_REQUEST, "%s has no 'id'",
                         update_name(checker, index));
    *update = (Update){wire_is_list(*id) ? *id : thk_array(id, 1), parts, count, NULL};
    return wire_is_list(*id) ? check_columns(checker, update, index) : THK_OK;
}

/* How many entities the world would have afterwards. */
static size_t count_entities(const thk_world *world, const thk_tick_input *input,
                             const Request *request, Heap *heap) {
    IdMap removed = {0}, added = {0};
    uint64_t id = 0;
    for (size_t i = 0; i < part_count(input->remove); i++) {
        if (thk_to_uint(thk_item(input->remove, i), &id) && entity_find(&world->entities, id))
            idmap_put(&removed, heap, id, 1);
    }
    size_t kept = input->full ? 0 : world->entities.slots.count - removed.count;
    for (size_t u = 0; u < request->update_count; u++) {
        thk_value ids = request->updates[u].ids;
        for (size_t i = 0; i < ids.count && kept + added.count <= world->def.max_entities; i++) {
            if (thk_to_uint(thk_item(ids, i), &id) &&
                (input->full || !entity_find(&world->entities, id) || idmap_get(&removed, id)))
                idmap_put(&added, heap, id, 1);
        }
    }
    size_t count = kept + added.count;
    idmap_free(&removed, heap);
    idmap_free(&added, heap);
    return count;
}

static thk_status check_parts(const Checker *checker, const thk_tick_input *input) {
    const struct {
        const char *name;
        thk_value value;
    } lists[] = {{"succeeded", input->succeeded}, {"failed", input->failed},
                 {"remove", input->remove},       {"update", input->update},
                 {"signals", input->signals},     {"claims", input->claims}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (lists[i].value.kind != THK_NIL && !wire_is_list(lists[i].value))
            return malformed(checker, lists[i].name, "an array", lists[i].value);
    }
    thk_value globals = input->globals;
    if (globals.kind == THK_NIL) return THK_OK;
    if (!wire_is_map(globals)) return malformed(checker, "globals", "a map", globals);
    for (size_t i = 0; i < globals.count; i++) {
        if (globals.as.entries[i].key.kind != THK_TEXT)
            return malformed(checker, "globals", "text as a key", globals.as.entries[i].key);
    }
    return THK_OK;
}

thk_status request_check(const thk_world *world, const thk_tick_input *input,
                         thk_workspace *workspace, Request *request, thk_error *error) {
    Arena *arena = &workspace->temporaries;
    Checker checker = {.world = world, .arena = arena, .error = error};
    if (!(input->dt >= 0 && input->dt * 0 == 0))
        return malformed(&checker, "dt", "0 or more seconds", thk_float(input->dt));
    *request = (Request){.step = time_from_step(input->dt)};
    if (request->step >= CENTURY - world->now)
        return error_set(error, THK_LIMIT,
                         "dt: %g s would take the clock past its limit of 100 years", input->dt);
    thk_status status = check_parts(&checker, input);
    if (status != THK_OK) return status;

    Update update = {0};
    VECTOR(Update) updates = {0};
    /* A typed array cannot contain maps, so no memory is reserved for its items. */
    if (input->update.kind == THK_ARRAY) RESERVE_IN(arena, updates, input->update.count);
    for (size_t i = 0; i < part_count(input->update); i++) {
        status = check_update(&checker, thk_item(input->update, i), i, &update);
        if (status != THK_OK) return status;
        PUSH_IN(arena, updates, update);
        request->id_count += update.ids.count;
    }
    request->updates = updates.items;
    request->update_count = updates.count;
    size_t most = world->def.max_entities, kept = input->full ? 0 : world->entities.slots.count;
    if (kept + request->id_count > most &&
        count_entities(world, input, request, &workspace->buffers) > most)
        return error_set(error, THK_LIMIT, "update: the world would pass its limit of %zu entities",
                         most);
    return THK_OK;
}

static bool has_room_to_reject(const thk_workspace *workspace) {
    return workspace->rejections.count < MAX_LISTED_PROBLEMS;
}

void request_reject(thk_workspace *workspace, thk_value id, thk_value field, const char *message) {
    if (!has_room_to_reject(workspace)) {
        workspace->rejections_omitted++;
        return;
    }
    Arena *arena = &workspace->results;
    if (field.kind == THK_TEXT)
        field = thk_string(text_printable(arena, field.as.text, field.count, MAX_NAME_BYTES));
    PUSH(workspace->rejections,
         (thk_rejection){id, field, thk_string(scratch_text(arena, message, strlen(message)))});
}

const char *request_describe_unknown(thk_workspace *workspace, const char *what, thk_value name,
                                     const Names *names) {
    if (!has_room_to_reject(workspace)) return "";
    Arena *arena = &workspace->temporaries;
    if (name.kind != THK_TEXT)
        return wire_mismatch(arena, scratch_format(arena, "the name of a %s", what), name);
    Guess guess = {.wanted = wire_printable(arena, name)};
    names_offer(names, &guess);
    return scratch_format(arena, "the brain has no %s '%s'%s", what, guess.wanted,
                          guess_suffix(&guess, arena));
}

const char *request_find_unknown_key(Arena *arena, thk_value map, const char *const *keys) {
    if (!wire_is_map(map)) return wire_mismatch(arena, "a map", map);
    for (size_t i = 0; i < map.count; i++) {
        thk_value key = map.as.entries[i].key;
        const char *const *known = keys;
        while (*known && !thk_is_text(key, *known)) known++;
        if (*known) continue;
        if (key.kind != THK_TEXT) return wire_mismatch(arena, "text as a key", key);
        Guess guess = {.wanted = wire_printable(arena, key)};
        for (known = keys; *known; known++) guess_offer(&guess, *known);
        return scratch_format(arena, "unknown key '%s'%s", guess.wanted,
                              guess_suffix(&guess, arena));
    }
    return NULL;
}
