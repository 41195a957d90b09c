/* Writes and reads the objects of an image. stream_objects.h describes the format. */
#include "value/stream_objects.h"
#include "base/limits.h"

#include "value/collection.h"
#include "value/heatmap.h"
#include "value/record.h"

/* An object of up to this many bytes is written in place. */
enum { MAX_INLINE_BYTES = 16 };

/* The hash only finds candidates, so the addresses in it have no effect on the image. */
static uint64_t hash_encoding(const Type *type, const uint8_t *bytes, size_t size) {
    uint64_t hash = size, word = 0;
    for (; type->element; type = type->element) hash = hash * 31 + (uintptr_t)type->key + 1;
    hash = hash * 31 + (uintptr_t)type;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * GOLDEN_RATIO_64;
        hash ^= hash >> 32;
    }
    for (word = 0; size; size--) word = word << 8 | *bytes++;
    return scramble(hash ^ word);
}

/* ---- Writing ---- */

static void write_items(StreamWriter *writer, const Type *type, const Object *object) {
    size_t count = type->key == &entity_type ? 0 : object->count;
    for (size_t i = 0; type->key == &entity_type && i < object->count; i++)
        count += map_entry_is_live(writer->entities, type, object_entry(type, object, i));
    write_number(writer, count * 2);
    if (type->kind == TYPE_RECORD) {
        for (const TypeField *field = type->fields; field < type->fields + type->field_count;
             field++)
            write_value(writer, field->type, record_value(object, field));
        return;
    }
    if (!type->element) {
        bytes_append(&writer->bytes, object->cells, count);
        return;
    }
    if (!type->key) {
        write_values(writer, type->element, object->cells, count);
        return;
    }
    for (size_t i = 0; i < object->count; i++) {
        const Cell *entry = object_entry(type, object, i);
        if (!map_entry_is_live(writer->entities, type, entry)) continue;
        if (type->kind == TYPE_MAP) write_value(writer, type->key, &entry[MAP_KEY]);
        if (type->kind == TYPE_QUEUE) write_value(writer, &float_type, &entry[QUEUE_PRIORITY]);
        if (type->kind == TYPE_QUEUE) write_value(writer, &int_type, &entry[QUEUE_SERIAL]);
        write_value(writer, type->element, &entry[ENTRY_HEAD]);
    }
}

/* Returns the index of the entry with these bytes, and adds the entry if there is none. */
static size_t find_or_add_entry(StreamWriter *writer, const Type *type, const uint8_t *bytes,
                                size_t size) {
    WrittenObjects *table = &writer->objects;
    if (type->kind != TYPE_QUEUE) {
        uint64_t hash = hash_encoding(type, bytes, size);
        for (size_t found = 0; (found = idmap_get(&table->by_content, hash)); hash++) {
            const WrittenObject *entry = &table->entries.items[found - 1];
            if (entry->size == size && type_equal(entry->type, type) &&
                memcmp(&table->bytes.items[entry->offset], bytes, size) == 0)
                return found - 1;
        }
        idmap_put(&table->by_content, writer->heap, hash, table->entries.count + 1);
    }
    bytes_append_number(&table->bytes, size);
    PUSH_ON(writer->heap, table->entries, (WrittenObject){type, table->bytes.count, size});
    bytes_append(&table->bytes, bytes, size);
    return table->entries.count - 1;
}

void write_object(StreamWriter *writer, const Type *type, const Object *object) {
    if (!object_count(object)) {
        write_number(writer, 0);
        return;
    }
    /* A shared object is encoded only the first time that it is written. */
    WrittenObjects *table = &writer->objects;
    bool is_shared = object->references > 1;
    size_t known = is_shared ? idmap_get(&table->by_address, (uintptr_t)object) : 0;
    if (known && type_equal(table->entries.items[known - 1].type, type)) {
        write_number(writer, (known - 1) * 2 + 1);
        return;
    }
    size_t start = writer->bytes.count;
    write_items(writer, type, object);
    size_t size = writer->bytes.count - start;
    if (size <= MAX_INLINE_BYTES && type->kind != TYPE_QUEUE) return;

    size_t index = find_or_add_entry(writer, type, &writer->bytes.items[start], size);
    if (is_shared) idmap_put(&table->by_address, writer->heap, (uintptr_t)object, index + 1);
    writer->bytes.count = start;
    write_number(writer, index * 2 + 1);
}

void objects_insert_table(StreamWriter *writer, size_t position) {
    WrittenObjects *table = &writer->objects;
    uint8_t count[MAX_NUMBER_BYTES];
    size_t count_size = (size_t)(encode_number(count, table->entries.count) - count);
    size_t size = count_size + table->bytes.count;
    bytes_reserve(&writer->bytes, size);
    uint8_t *place = &writer->bytes.items[position];
    memmove(place + size, place, writer->bytes.count - position);
    memcpy(place, count, count_size);
    if (table->bytes.count) memcpy(place + count_size, table->bytes.items, table->bytes.count);
    writer->bytes.count += size;

    bytes_free(&table->bytes);
    FREE_ON(writer->heap, table->entries);
    idmap_free(&table->by_content, writer->heap);
    idmap_free(&table->by_address, writer->heap);
}

/* ---- Reading ---- */

/* An object's bytes in the image, and the object that they gave. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    const Type *type; /* NULL for an entry of the table that has not been decoded */
    Object *object;   /* holds a reference */
} ReadObject;

struct ReadObjects {
    Heap *world_heap, *buffers;
    size_t table_count;
    VECTOR(ReadObject) all; /* the entries of the table come first */
    IdMap by_content;       /* of those that were in place: an index in `all`, plus 1 */
    size_t last_inline;     /* the latest such object: an index in `all`, plus 1 */
    IdMap last_variables;   /* a Variable, by the object's address */
};

void objects_begin_reading(StreamReader *reader, Heap *world_heap, Heap *buffers) {
    struct ReadObjects *objects = reader->objects = NEW(reader->arena, struct ReadObjects);
    objects->world_heap = world_heap;
    objects->buffers = buffers;
    size_t count = reader->format >= 2 ? read_count(reader) : 0;
    for (size_t i = 0; i < count && !reader->problem; i++) {
        size_t size = read_count(reader);
        PUSH_ON(buffers, objects->all, (ReadObject){reader->at, size});
        reader->at += size;
    }
    objects->table_count = objects->all.count;
}

void objects_end_reading(StreamReader *reader) {
    struct ReadObjects *objects = reader->objects;
    for (size_t i = 0; i < objects->all.count; i++)
        object_release(objects->world_heap, objects->all.items[i].type,
                       objects->all.items[i].object);
    FREE_ON(objects->buffers, objects->all);
    idmap_free(&objects->by_content, objects->buffers);
    idmap_free(&objects->last_variables, objects->buffers);
}

/* Matches the record's members in the image with those of the brain. Returns NULL after a problem.
 */
static const SavedType *find_saved_record(StreamReader *reader, const Type *type) {
    SavedType *saved = names_find(&reader->types, type->name);
    if (!saved) read_fail(reader, "it has no record %s", type->name);
    if (!saved || saved->fields) return saved;
    Names known = {0};
    for (const TypeField *field = type->fields; field < type->fields + type->field_count; field++) {
        const char *text = saved_field_text(reader->arena, field);
        if (!names_find(&known, text)) names_add(&known, reader->arena, text, (void *)field);
    }
    const TypeField **fields = TAKE_ARRAY(reader->arena, const TypeField *, saved->count);
    for (size_t i = 0; i < saved->count; i++) {
        fields[i] = i < type->field_count ? names_find(&known, saved->names[i]) : NULL;
        if (fields[i]) continue;
        read_fail(reader, "%s has no member '%s'", type->name, saved->names[i]);
        return NULL;
    }
    saved->fields = fields;
    return saved;
}

/* A member that the image lacks keeps its default. */
static void read_members(StreamReader *reader, const Type *type, Object *record) {
    const SavedType *saved = find_saved_record(reader, type);
    record_fill_with_defaults(type, record);
    for (size_t i = 0; saved && i < saved->count; i++) {
        const TypeField *field = saved->fields[i];
        Cell value[MAX_WIDTH] = {0};
        read_value(reader, field->type, value);
        value_store(reader->objects->world_heap, field->type, &record->cells[field->offset], value);
    }
}

static void read_entry(StreamReader *reader, const Type *type, Cell *entry) {
    Cell value[MAX_WIDTH] = {0};
    if (type->key) read_value(reader, type->key, value);
    if (type->kind == TYPE_MAP) {
        value_store(reader->objects->world_heap, type->key, &entry[MAP_KEY], value);
        entry[MAP_RANK].bits = map_rank(reader->entities, type, *value);
    } else if (type->kind == TYPE_QUEUE) {
        entry[QUEUE_PRIORITY] = *value;
        read_value(reader, &int_type, value);
        entry[QUEUE_SERIAL] = *value;
    }
    read_value(reader, type->element, value);
    value_store(reader->objects->world_heap, type->element, &entry[type->key ? ENTRY_HEAD : 0],
                value);
}

/* Returns a new object with one reference. It is NULL if it is empty, or after a problem. */
static Object *read_items(StreamReader *reader, const Type *type, uint64_t count) {
    if (count > (size_t)(reader->end - reader->at) || count > UINT32_MAX)
        read_fail(reader, "it is cut short");
    else if (type->kind == TYPE_POLYGON && count && (count < 3 || count > MAX_POLYGON_POINTS))
        read_fail(reader, "a polygon has %llu points", (unsigned long long)count);
    else if (type->kind == TYPE_RECORD && count > 1)
        read_fail(reader, "a record has the wrong size");
    else if (type == &string_type && !text_is_utf8((const char *)reader->at, count))
        read_fail(reader, "a text is not UTF-8");
    if (!count || reader->problem) return NULL;

    Heap *heap = reader->objects->world_heap;
    Object *object = object_create(heap, type, count);
    if (type == &string_type) {
        memcpy(object->cells, reader->at, count);
        reader->at += count;
        return object;
    }
    if (type->kind == TYPE_RECORD) read_members(reader, type, object);
    for (size_t i = 0; type->element && i < count && !reader->problem; i++)
        read_entry(reader, type, &object->cells[i * type_stride(type)]);
    /* An enum's members may be in a new order. */
    if (type->kind == TYPE_MAP) map_sort(type, object);
    if (type == &heatmap_type && !heatmap_is_sound(object))
        read_fail(reader, "a heatmap has the wrong size");
    if (!reader->problem) return object;
    object_release(heap, type, object);
    return NULL;
}

static Object *read_table_entry(StreamReader *reader, const Type *type, uint64_t index) {
    struct ReadObjects *objects = reader->objects;
    if (index >= objects->table_count) {
        read_fail(reader, "a value refers to an object that it lacks");
        return NULL;
    }
    ReadObject entry = objects->all.items[index];
    if (entry.type) {
        if (type_equal(entry.type, type)) return entry.object;
        read_fail(reader, "one object is used as %s and as %s", entry.type->name, type->name);
        return NULL;
    }
    /* The type is set first. An entry that contains itself then fails the test above. */
    objects->all.items[index].type = type;
    StreamReader inner = *reader;
    inner.at = entry.bytes;
    inner.end = entry.bytes + entry.size;
    uint64_t head = read_number(&inner);
    Object *object = head % 2 ? NULL : read_items(&inner, type, head / 2);
    objects->all.items[index].object = object;
    if (head % 2 || inner.at != inner.end) read_fail(&inner, "an object has the wrong size");
    if (inner.problem) read_fail(reader, "%s", inner.problem);
    return object;
}

static bool has_encoding(const ReadObject *known, const Type *type, const uint8_t *bytes,
                         size_t size) {
    return known->size == size && type_equal(known->type, type) &&
           memcmp(known->bytes, bytes, size) == 0;
}

/* `start` is where the object's length was. */
static Object *read_inline(StreamReader *reader, const Type *type, const uint8_t *start,
                           uint64_t count) {
    struct ReadObjects *objects = reader->objects;
    /* Consecutive values often hold the same object, which is then not decoded again. */
    if (objects->last_inline) {
        const ReadObject *last = &objects->all.items[objects->last_inline - 1];
        if (last->size <= (size_t)(reader->end - start) &&
            has_encoding(last, type, start, last->size)) {
            reader->at = start + last->size;
            return last->object;
        }
    }
    Object *object = read_items(reader, type, count);
    if (!object) return NULL;

    size_t size = (size_t)(reader->at - start);
    uint64_t hash = hash_encoding(type, start, size);
    size_t found = idmap_get(&objects->by_content, hash);
    if (found && has_encoding(&objects->all.items[found - 1], type, start, size)) {
        object_release(objects->world_heap, type, object);
    } else {
        /* If two contents have one hash, the newer replaces the older, which only loses sharing. */
        PUSH_ON(objects->buffers, objects->all, (ReadObject){start, size, type, object});
        found = objects->all.count;
        idmap_put(&objects->by_content, objects->buffers, hash, found);
    }
    objects->last_inline = found;
    return objects->all.items[found - 1].object;
}

Object *read_object(StreamReader *reader, const Type *type) {
    const uint8_t *start = reader->at;
    uint64_t head = read_number(reader);
    if (!head) return NULL;
    if (reader->format == 1) return read_inline(reader, type, start, head);
    return head % 2 ? read_table_entry(reader, type, head / 2)
                    : read_inline(reader, type, start, head / 2);
}

bool objects_note_variable(StreamReader *reader, const Object *object, const Variable *variable) {
    struct ReadObjects *objects = reader->objects;
    if (idmap_get_pointer(&objects->last_variables, (uintptr_t)object) == variable) return true;
    idmap_put_pointer(&objects->last_variables, objects->buffers, (uintptr_t)object, variable);
    return false;
}
