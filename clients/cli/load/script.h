/* A brain with a scripted game and known right answers, as docs/performance.md defines them. */
#ifndef THICKET_LOAD_SCRIPT_H
#define THICKET_LOAD_SCRIPT_H

#include <thicket/core.h>

enum { MAX_SCRIPT_FIELDS = 8, MAX_SCRIPT_ACTIONS = 31, SCRIPT_TICKS_PER_SECOND = 20 };

/* Takes a new value below `range` every `period` ticks. */
typedef struct {
    const char *name;
    uint32_t period, range;
} ScriptField;

typedef struct {
    const char *name;
    uint8_t ticks;   /* how long it lasts; 0 for an event */
    uint8_t channel; /* an agent runs one action at a time on each channel, such as legs or hands */
    uint8_t fails_one_in; /* 0 is never */
} ScriptAction;

typedef struct Floor Floor;

typedef struct {
    const char *name;  /* of the tree that agents get */
    const char *brain; /* its source */
    const ScriptField *fields;
    const ScriptAction *actions;
    uint32_t field_count, action_count, channel_count;
    uint32_t parameter_count; /* of every action; all are ints */

    /* The tree as plain C: one tick's decisions for all agents. */
    void (*decide)(Floor *floor);
    size_t memory_size; /* bytes that `decide` keeps for each agent */
} Script;

extern const Script guard_script;

#endif
