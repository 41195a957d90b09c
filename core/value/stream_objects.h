/* Strings, polygons, collections and records in an image. Each is stored once, however many values
 * hold it.
 *
 * A short object is written in place: twice its length, then its items. A longer one goes into the
 * image's table of objects, and each value that holds it is twice its index, plus 1. Objects are
 * compared by content, so an image does not depend on which of them the world happened to share.
 * Queues are the exception, because the language compares them by identity.
 *
 * A record has the length 1, and then its members in the order of the image's list of them.
 *
 * Format 1 has no table. Every object is in place, after its plain length.
 *
 * The table has no types. A reader decodes an entry when a value first refers to it, with the type
 * of that value, and refuses a later reference with another type. So each entry is decoded at most
 * once. */
#ifndef THICKET_VALUE_STREAM_OBJECTS_H
#define THICKET_VALUE_STREAM_OBJECTS_H

#include "value/stream.h"
#include "value/type.h"
#include "value/value.h"

/* `object` may be NULL. */
void write_object(StreamWriter *writer, const Type *type, const Object *object);
/* Call this after the last value. It inserts the table at the byte offset `position`. */
void objects_insert_table(StreamWriter *writer, size_t position);

/* Reads the table's index. Objects will be made in `world_heap`, and the reader's own tables in
 * `buffers`. */
void objects_begin_reading(StreamReader *reader, Heap *world_heap, Heap *buffers);
/* The reader holds a reference to each object that this returns, until
 * objects_end_reading. Equal objects are shared, so the caller must not change them. */
Object *read_object(StreamReader *reader, const Type *type);
/* Records that `variable` holds the object. Returns true if the previous call for this object had
 * the same variable, so that the caller can skip a repeated check. */
bool objects_note_variable(StreamReader *reader, const Object *object, const Variable *variable);
void objects_end_reading(StreamReader *reader);

#endif
