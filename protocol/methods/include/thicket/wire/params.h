/* A method's parameters are described by a table. The same table is used to check a map and read it
 * into a struct, and to pack the struct as a map. */
#ifndef THICKET_WIRE_PARAMS_H
#define THICKET_WIRE_PARAMS_H

#include <thicket/wire/codec.h>

enum { THK_MAX_NAME_BYTES = 255 };

/* The comment of each gives the type of its struct member. An absent parameter leaves the member
 * zero. */
typedef enum {
    THK_PARAM_NAME,    /* thk_value: 1 to THK_MAX_NAME_BYTES of UTF-8 */
    THK_PARAM_TEXT,    /* thk_value */
    THK_PARAM_UINT,    /* uint64_t */
    THK_PARAM_SERIAL,  /* uint64_t: counts from 1, and stays below 2^63 */
    THK_PARAM_SECONDS, /* double: finite, 0 or more */
    THK_PARAM_FLAG,    /* bool */
    THK_PARAM_FORM,    /* bool: "rows" is false and "columns" is true */
    THK_PARAM_SEARCH,  /* bool: "optimal" is false and "fast" is true */
    THK_PARAM_PART,    /* thk_value, whose contents the engine checks; nil if it is empty */
    THK_PARAM_ANY      /* thk_value */
} thk_param_type;

/* One parameter. A table has at most 64, and ends with an entry that has no name. */
typedef struct {
    const char *name;
    size_t offset;
    thk_param_type type;
    bool required;
} thk_param;

/* Fills `out`, which starts zeroed, from the map `params`. `owner` names them in errors. */
thk_status thk_read_params(const thk_param *table, const char *owner, thk_value params, void *out,
                           thk_error *error);

/* Checks one parameter into `member`. */
thk_status thk_read_param(const thk_param *param, const char *owner, thk_value value, void *member,
                          thk_error *error);

/* Packs the map, leaving out optional parameters that are zero. */
void thk_pack_params(thk_buffer *out, const thk_param *table, const void *in);

#endif
