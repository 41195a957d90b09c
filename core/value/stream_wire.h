/* Writes and reads wire values, which need no type and no brain. */
#ifndef THICKET_VALUE_STREAM_WIRE_H
#define THICKET_VALUE_STREAM_WIRE_H

#include "value/stream.h"

#include <thicket/data.h>

/* `value` may hold what value_to_wire gives, and so no typed array. */
void write_wire(StreamWriter *writer, thk_value value);
/* The result is in the reader's arena. */
thk_value read_wire(StreamReader *reader);

#endif
