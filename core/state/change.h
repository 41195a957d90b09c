/* One assignment that waits to be made: in the outbox, or for a result that crosses a reload. */
#ifndef THICKET_STATE_CHANGE_H
#define THICKET_STATE_CHANGE_H

#include "base/site.h"
#include "value/value.h"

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
    bool has_key;
    Handle owner;
    Cell key;
    double priority;
    int64_t serial;
    Cell value[MAX_WIDTH]; /* holds a reference to an object while the change waits */
} Change;

static inline bool change_has_value(const Change *change) {
    return change->kind != CHANGE_CLEAR && change->kind != CHANGE_FINISH_JOB;
}

/* The type of what is changed: the variable, or one value of a map. */
static inline const Type *change_target_type(const Change *change) {
    return change->has_key ? change->variable->type->element : change->variable->type;
}

static inline const Type *change_value_type(const Change *change) {
    const Type *target = change_target_type(change);
    if (!change_has_value(change)) return &int_type;
    return change->kind != CHANGE_SET && target->element ? target->element : target;
}

#endif
