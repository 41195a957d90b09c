/* The data folder at the daemon's start and end, when no job runs. */
#ifndef THICKETD_RECOVERY_H
#define THICKETD_RECOVERY_H

#include "service.h"

/* Opens the store, if there is to be one, compiles its brains and lists its worlds. Each world is
 * rebuilt later, by its first request or by the keeper. Logs why if it fails. */
bool recovery_open(Service *service);

/* With `writes_images`, leaves nothing for the next start to replay. */
void recovery_close(Service *service, Workshop *workshop, bool writes_images);

#endif
