/* The compiler's errors and warnings, as replies carry them. */
#ifndef THICKETD_METHODS_DIAGNOSTICS_H
#define THICKETD_METHODS_DIAGNOSTICS_H

#include <thicket/core.h>
#include <thicket/wire/buffer.h>

/* The result lives in `home`, and borrows the texts of `diagnostics`. */
thk_value describe_diagnostics(const thk_diagnostics *diagnostics, thk_buffer *home);

#endif
