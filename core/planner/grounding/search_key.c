/* Reads a search key from the world, turns it into facts, and stores it in an image. */
#include "planner/grounding/search_key.h"

#include "search/tuning.h"

#include <math.h>

/* The notes of a key are sorted by `ref`. Those about counts come last. */
typedef enum {
    NOTE_NO_VALUE,
    NOTE_SAME_FACT, /* the ref names the same stored value as the earlier ref `other` */
    NOTE_NARROWED,  /* the entity with the id `other` has narrowed the range to `min` and `max` */
    NOTE_COUNTED,   /* the count changes by `min` when the member `other` changes */
    NOTE_KIND_COUNT
} NoteKind;

/* `ref` is an index in the layout. */
typedef struct {
    uint64_t kind, ref, other;
    Cell min, max;
} KeyNote;

enum { CELLS_PER_NOTE = sizeof(KeyNote) / sizeof(Cell) };

typedef VECTOR(Cell) KeyCells;

static void add_note(Arena *arena, KeyCells *cells, KeyNote note) {
    RESERVE_IN(arena, *cells, CELLS_PER_NOTE);
    memcpy(&cells->items[cells->count], &note, sizeof note);
    cells->count += CELLS_PER_NOTE;
}

static KeyNote note_at(const SearchKey *key, size_t cell) {
    KeyNote note;
    memcpy(&note, &key->cells[cell], sizeof note);
    return note;
}

/* ---- Reading the world ---- */

/* Stands in for a value that cannot matter, so that agents who differ only in it share a search. */
static Cell any_value(const Ref *ref) {
    const Variable *variable = ref->variable;
    if (!type_is_number(ref->type)) return (Cell){0};
    return variable->has_min ? variable->min : variable->has_max ? variable->max : (Cell){0};
}

/* The usual case needs only the values, which is several times faster than making facts. */
static void read_values(Facts *facts, const KeyLayout *layout, KeyCells *cells) {
    for (size_t i = 0; i < layout->refs.count && facts->work <= facts->work_limit; i++) {
        const Ref *ref = layout->refs.items[i];
        if (!facts_evaluate(facts, ref->read, &cells->items[i]) && !ref_is_false_without_value(ref))
            add_note(&facts->arena, cells, (KeyNote){NOTE_NO_VALUE, i});
    }
}

/* `first_refs` has the index of the first ref that names each fact. */
static void note_counted_members(Facts *facts, const size_t *first_refs, KeyCells *cells) {
    for (size_t i = 0; i < facts->all.count && facts->work <= facts->work_limit; i++) {
        const Fact *count = facts->all.items[i];
        if (count->ref->kind != REF_COUNT) continue;
        facts->work += facts->all.count;
        for (size_t k = 0; k < facts->all.count && facts->work <= facts->work_limit; k++) {
            int64_t change = count_change(facts, count, facts->all.items[k]);
            if (change)
                add_note(&facts->arena, cells,
                         (KeyNote){NOTE_COUNTED, first_refs[i], first_refs[k], {change}});
        }
    }
}

static void read_facts(Facts *facts, const KeyLayout *layout, KeyCells *cells) {
    Arena *arena = &facts->arena;
    size_t *first_refs = TAKE_ARRAY(arena, size_t, layout->refs.count);
    for (size_t i = 0; i < layout->refs.count && facts->work <= facts->work_limit; i++) {
        size_t known = facts->all.count;
        const Fact *fact = facts_get(facts, layout->refs.items[i]);
        if (fact->number < known) {
            add_note(arena, cells, (KeyNote){NOTE_SAME_FACT, i, first_refs[fact->number]});
            continue;
        }
        first_refs[fact->number] = i;
        cells->items[i] = fact->value;
        if (!fact->has_value) add_note(arena, cells, (KeyNote){NOTE_NO_VALUE, i});
        else if (fact->is_narrowed && i < layout->relevant_count)
            add_note(arena, cells,
                     (KeyNote){NOTE_NARROWED, i, fact->owner_id, fact->range.min, fact->range.max});
    }
    note_counted_members(facts, first_refs, cells);
}

bool search_key_read(Facts *facts, const KeyLayout *layout, uint64_t most_work, SearchKey *key) {
    size_t count = layout->refs.count;
    if (count > most_work / WORK_PER_KEY_VALUE) return false;
    KeyCells cells = {NEW_ARRAY(&facts->arena, Cell, count), count, count};
    facts->work_limit = most_work;
    facts->work += count * WORK_PER_KEY_VALUE;
    if (layout->is_fixed && !agent_has_own_ranges(facts)) read_values(facts, layout, &cells);
    else read_facts(facts, layout, &cells);
    for (size_t i = layout->relevant_count; i < count; i++)
        cells.items[i] = any_value(layout->refs.items[i]);
    *key = (SearchKey){layout, cells.items, cells.count};
    return facts->work <= most_work;
}

/* ---- Making facts ---- */

static void load_fact(Facts *facts, const SearchKey *key, size_t index, const KeyNote *note) {
    const Refs *refs = &key->layout->refs;
    if (note && note->kind == NOTE_SAME_FACT) {
        facts_give_name(facts, refs->items[index], facts_get(facts, refs->items[note->other]));
        return;
    }
    Fact *fact = facts_give(facts, refs->items[index], key->cells[index]);
    if (note && note->kind == NOTE_NO_VALUE) fact->has_value = false;
    if (!note || note->kind != NOTE_NARROWED) return;
    fact->is_narrowed = true;
    fact->owner_id = note->other;
    fact->range.min = note->min;
    fact->range.max = note->max;
}

void search_key_load(Facts *facts, const SearchKey *key) {
    const Refs *refs = &key->layout->refs;
    size_t next = refs->count;
    facts->is_from_key = true;
    for (size_t i = 0; i < refs->count; i++) {
        KeyNote note = next < key->count ? note_at(key, next) : (KeyNote){NOTE_COUNTED};
        bool has_note = note.kind != NOTE_COUNTED && note.ref == i;
        load_fact(facts, key, i, has_note ? &note : NULL);
        next += has_note ? CELLS_PER_NOTE : 0;
    }
    for (; next < key->count; next += CELLS_PER_NOTE) {
        KeyNote note = note_at(key, next);
        count_give_change(facts, facts_get(facts, refs->items[note.ref]),
                          facts_get(facts, refs->items[note.other]), note.min.i);
    }
}

/* ---- Images ---- */

void search_key_save(StreamWriter *writer, const SearchKey *key) {
    const Refs *refs = &key->layout->refs;
    for (size_t i = 0; i < refs->count; i++)
        write_value(writer, refs->items[i]->type, &key->cells[i]);
    write_number(writer, (key->count - refs->count) / CELLS_PER_NOTE);
    for (size_t i = refs->count; i < key->count; i++) write_number(writer, key->cells[i].bits);
}

static bool is_bound(const Ref *ref, Cell value) {
    return ref->type != &float_type || isfinite(value.f);
}

/* `first_free` is the lowest ref that may still get a note of its own. */
static bool is_sound(const Refs *refs, KeyNote note, size_t first_free) {
    if (note.kind >= NOTE_KIND_COUNT || note.ref >= refs->count) return false;
    const Ref *ref = refs->items[note.ref];
    if (note.kind == NOTE_COUNTED)
        return ref->kind == REF_COUNT && note.other < refs->count && note.min.i <= 1 &&
               note.min.i > INT32_MIN && refs->items[note.other]->kind == REF_MEMBER;
    if (note.ref < first_free) return false;
    if (note.kind == NOTE_SAME_FACT)
        return note.other < note.ref && refs->items[note.other]->kind == ref->kind &&
               refs->items[note.other]->type == ref->type;
    return note.kind == NOTE_NO_VALUE || (ref->kind == REF_VALUE && type_is_number(ref->type) &&
                                          is_bound(ref, note.min) && is_bound(ref, note.max));
}

SearchKey search_key_restore(StreamReader *reader, const KeyLayout *layout) {
    const Refs *refs = &layout->refs;
    KeyCells cells = {NEW_ARRAY(reader->arena, Cell, refs->count), refs->count, refs->count};
    for (size_t i = 0; i < refs->count; i++)
        read_value(reader, refs->items[i]->type, &cells.items[i]);
    for (size_t left = read_count(reader), first_free = 0; left && !reader->problem; left--) {
        KeyNote note = {read_number(reader)};
        note.ref = read_number(reader);
        note.other = read_number(reader);
        note.min.bits = read_number(reader);
        note.max.bits = read_number(reader);
        if (!is_sound(refs, note, first_free)) read_fail(reader, "a search has impossible facts");
        first_free = note.kind == NOTE_COUNTED ? refs->count : note.ref + 1;
        add_note(reader->arena, &cells, note);
    }
    return (SearchKey){layout, cells.items, cells.count};
}
