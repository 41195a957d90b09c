/* The plain structs that the engine, the wire protocol and the clients share. No struct here owns
 * memory. Each function that returns a struct says how long its pointers are valid. */
#ifndef THICKET_DATA_H
#define THICKET_DATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

/* Each status with its stable code on the wire. */
#define THK_ERRORS(X)                                                                              \
    X(BAD_REQUEST, "bad_request")                                                                  \
    X(UNKNOWN_METHOD, "unknown_method")                                                            \
    X(NOT_FOUND, "not_found")                                                                      \
    X(EXISTS, "exists")                                                                            \
    X(IN_USE, "in_use")                                                                            \
    X(COMPILE, "compile")                                                                          \
    X(SEQUENCE, "sequence")                                                                        \
    X(LIMIT, "limit")                                                                              \
    X(CONNECTION, "connection")                                                                    \
    X(TIMEOUT, "timeout")                                                                          \
    X(STORAGE, "storage")                                                                          \
    X(UNAUTHORIZED, "unauthorized")                                                                \
    X(REPLACED, "replaced")                                                                        \
    X(DIVERGED, "diverged")

#define THK_STATUS_NAME(name, code) THK_##name,
typedef enum { THK_OK, THK_ERRORS(THK_STATUS_NAME) } thk_status;
#undef THK_STATUS_NAME

static inline const char *thk_status_code(thk_status status) {
#define THK_STATUS_CODE(name, code) code,
    static const char *const codes[] = {"ok", THK_ERRORS(THK_STATUS_CODE)};
#undef THK_STATUS_CODE
    return codes[status];
}

typedef struct {
    thk_status status;
    char message[256]; /* names the cause and its location */
} thk_error;

/* ---- Values ---- */

typedef enum {
    THK_NIL,
    THK_BOOL,
    THK_UINT, /* a decoder gives this for every integer that is not negative */
    THK_INT,
    THK_FLOAT,
    THK_TEXT,
    THK_ARRAY,
    THK_MAP,
    THK_PACKED, /* a typed array */
    THK_OPAQUE  /* an extension that means nothing to Thicket; never a valid value */
} thk_kind;

/* The element of a typed array. The numbers are the msgpack extension types. */
typedef enum { THK_U8 = 1, THK_I32, THK_U32, THK_U64, THK_F32, THK_F64 } thk_element;

typedef struct thk_entry thk_entry;

/* A value in a request or a reply. It has not been checked against any declaration. All zero is
 * nil. */
typedef struct thk_value {
    uint8_t kind;    /* thk_kind */
    uint8_t element; /* thk_element, for THK_PACKED */
    uint32_t count;  /* bytes of text, items, entries, or numbers in a typed array */
    union {
        bool boolean;
        uint64_t uint;
        int64_t integer;
        double real;
        const char *text; /* not terminated */
        const struct thk_value *items;
        const thk_entry *entries;
        const void *packed; /* little-endian, and not always aligned */
    } as;
} thk_value;

struct thk_entry {
    thk_value key, value;
};

static inline thk_value thk_counted(thk_kind kind, const void *data, size_t count) {
    thk_value value;
    value.kind = (uint8_t)kind;
    value.element = 0;
    value.count = (uint32_t)count;
    value.as.uint = 0;
    value.as.packed = data;
    return value;
}

static inline thk_value thk_nil(void) { return thk_counted(THK_NIL, NULL, 0); }

static inline thk_value thk_bool(bool boolean) {
    thk_value value = thk_counted(THK_BOOL, NULL, 0);
    value.as.boolean = boolean;
    return value;
}

static inline thk_value thk_uint(uint64_t number) {
    thk_value value = thk_counted(THK_UINT, NULL, 0);
    value.as.uint = number;
    return value;
}

static inline thk_value thk_int(int64_t number) {
    thk_value value = thk_counted(number < 0 ? THK_INT : THK_UINT, NULL, 0);
    value.as.integer = number;
    return value;
}

static inline thk_value thk_float(double number) {
    thk_value value = thk_counted(THK_FLOAT, NULL, 0);
    value.as.real = number;
    return value;
}

static inline thk_value thk_text(const char *text, size_t size) {
    return thk_counted(THK_TEXT, text, size);
}

static inline thk_value thk_string(const char *terminated) {
    return thk_text(terminated, strlen(terminated));
}

static inline thk_value thk_array(const thk_value *items, size_t count) {
    return thk_counted(THK_ARRAY, items, count);
}

static inline thk_value thk_map(const thk_entry *entries, size_t count) {
    return thk_counted(THK_MAP, entries, count);
}

static inline thk_value thk_packed(thk_element element, const void *numbers, size_t count) {
    thk_value value = thk_counted(THK_PACKED, numbers, count);
    value.element = (uint8_t)element;
    return value;
}

static inline thk_entry thk_pair(const char *key, thk_value value) {
    thk_entry entry = {thk_string(key), value};
    return entry;
}

static inline size_t thk_element_size(thk_element element) {
    return element == THK_U8 ? 1 : element == THK_U64 || element == THK_F64 ? 8 : 4;
}

/* Item `index` of an array or a typed array. */
static inline thk_value thk_item(thk_value list, size_t index) {
    if (list.kind == THK_ARRAY) return list.as.items[index];
    const char *bytes = (const char *)list.as.packed;
    union {
        int32_t i32;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } number;
    if (list.element == THK_U8) return thk_uint((uint8_t)bytes[index]);
    if (thk_element_size((thk_element)list.element) == 8) {
        memcpy(&number, bytes + index * 8, 8);
        return list.element == THK_U64 ? thk_uint(number.u64) : thk_float(number.f64);
    }
    memcpy(&number, bytes + index * 4, 4);
    if (list.element == THK_F32) return thk_float(number.f32);
    return list.element == THK_U32 ? thk_uint(number.u32) : thk_int(number.i32);
}

static inline bool thk_is_text(thk_value value, const char *terminated) {
    return value.kind == THK_TEXT && value.count == strlen(terminated) &&
           (value.count == 0 || memcmp(value.as.text, terminated, value.count) == 0);
}

/* The value under `key`; nil if there is none, or if `map` is no map. */
static inline thk_value thk_get(thk_value map, const char *key) {
    for (uint32_t i = 0; map.kind == THK_MAP && i < map.count; i++) {
        if (thk_is_text(map.as.entries[i].key, key)) return map.as.entries[i].value;
    }
    return thk_nil();
}

/* Encoders differ, so a whole float counts as an integer. False if `value` is not one, or is
 * negative. */
static inline bool thk_to_uint(thk_value value, uint64_t *out) {
    if (value.kind == THK_UINT || (value.kind == THK_INT && value.as.integer >= 0)) {
        *out = value.as.uint;
        return true;
    }
    if (value.kind != THK_FLOAT || !(value.as.real >= 0 && value.as.real < 18446744073709551616.0))
        return false;
    *out = (uint64_t)value.as.real;
    return (double)*out == value.as.real;
}

/* False if `value` is no number, or is NaN or infinite. */
static inline bool thk_to_float(thk_value value, double *out) {
    if (value.kind == THK_UINT) *out = (double)value.as.uint;
    else if (value.kind == THK_INT) *out = (double)value.as.integer;
    else if (value.kind == THK_FLOAT) *out = value.as.real;
    else return false;
    return *out * 0 == 0;
}

/* ---- A tick ---- */

/* The game's input for one tick. A part that is nil is absent. docs/protocol.md gives the
 * shapes. */
typedef struct {
    double dt;           /* seconds of game time, 0 or more */
    bool full;           /* entities that `update` doesn't name are removed */
    bool resync;         /* the game lost its running actions */
    thk_value succeeded; /* tickets: an array or a typed array; in an array, maps too */
    thk_value failed;    /* the same form as `succeeded` */
    thk_value remove;    /* entity ids: an array or a typed array */
    thk_value update;    /* an array of maps, each a row or a set of columns */
    thk_value globals;   /* a map */
    thk_value signals;   /* an array of maps */
    thk_value claims;    /* an array of maps: what the game itself holds */
} thk_tick_input;

/* An action or an event. */
typedef struct {
    thk_value name; /* text */
    uint32_t parameter_count;
    const thk_value *parameters; /* their names, as text */
} thk_action;

typedef struct {
    size_t count;
    const uint64_t *agent;
    const uint64_t *ticket;
} thk_cancels;

typedef struct {
    size_t count;
    const uint64_t *agent;
    const uint64_t *ticket; /* 0 for an event */
    const uint32_t *action; /* indexes thk_tick_output.actions */
    /* The arguments of all starts, one after another. Each start has its action's parameter_count
     * of them. */
    const thk_value *arguments;
    size_t argument_count;
} thk_starts;

typedef struct {
    uint64_t agent;
    uint32_t line;
    thk_value file;    /* text; nil if the source had no name */
    thk_value message; /* text */
} thk_agent_error;

typedef struct {
    thk_value id;      /* nil for a global */
    thk_value field;   /* text; nil if the whole row was left out */
    thk_value message; /* text */
} thk_rejection;

/* What the game must do: the cancels, the starts, then the amendments, each by agent id. */
typedef struct {
    const thk_action *actions;
    size_t action_count;
    thk_cancels cancel;
    thk_starts start;
    thk_starts amend; /* open tickets whose `live` arguments changed, with all arguments */
    thk_value claims; /* an array of maps: the claims that began or ended; nil if there are none */
    const thk_agent_error *errors;
    size_t error_count;
    size_t errors_omitted; /* how many more errors there were than `errors` lists */
    const thk_rejection *rejected;
    size_t rejected_count;
    size_t rejected_omitted;
} thk_tick_output;

#ifdef __cplusplus
}
#endif

#endif
