#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

thk_status error_set(thk_error *error, thk_status status, const char *format, ...) {
    if (!error) return status;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}
