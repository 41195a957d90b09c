/* Fills in the error that a public function gives. */
#ifndef THICKET_BASE_ERROR_H
#define THICKET_BASE_ERROR_H

#include "base/memory.h"
#include <thicket/core.h>

thk_status error_set(thk_error *error, thk_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
