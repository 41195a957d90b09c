/* One assignment that waits to be made: in the outbox, or for a result that crosses a reload. */
#ifndef THICKET_STATE_CHANGE_H
#define THICKET_STATE_CHANGE_H

#include "base/site.h"
#include "value/key_path.h"

/* A shared value receives the changes of one tick in this order. Images store these numbers. */
typedef enum {
    CHANGE_SET,
    CHANGE_CLEAR, /* has no value */
    CHANGE_ADD,   /* to a number or a vec; a list takes an item */
    CHANGE_POST,
    CHANGE_POST_UNIQUE,
    CHANGE_PUT_BACK,
    CHANGE_FINISH_JOB /* takes the entry with `serial` out of its queue; has no value */
} ChangeKind;

typedef struct {
    const Variable *variable;
    const Site *site;
    ChangeKind kind;
    Handle owner;
    double priority;
    int64_t serial;
    /* These two hold references to their objects while the change waits. */
    Cell value[MAX_WIDTH];
    KeyPath path; /* to the part of the variable that changes */
} Change;

static inline bool change_has_value(const Change *change) {
    return change->kind != CHANGE_CLEAR && change->kind != CHANGE_FINISH_JOB;
}

/* The type of what is changed: the variable, or a part of it. */
static inline const Type *change_target_type(const Change *change) {
    return key_path_type(change->variable->type, &change->path, change->path.count);
}

static inline const Type *change_value_type(const Change *change) {
    const Type *target = change_target_type(change);
    if (!change_has_value(change)) return &int_type;
    return change->kind != CHANGE_SET && target->element ? target->element : target;
}

static inline void change_retain(Heap *heap, Change *change) {
    const Type *type = change_value_type(change);
    if (type->is_object) change->value->object = object_retain(heap, type, change->value->object);
    key_path_retain(heap, change->variable->type, &change->path);
}

static inline void change_release(Heap *heap, const Change *change) {
    const Type *type = change_value_type(change);
    if (type->is_object) object_release(heap, type, change->value->object);
    key_path_release(heap, change->variable->type, &change->path);
}

#endif
