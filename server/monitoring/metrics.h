/* The daemon's figures, in Prometheus's text format. */
#ifndef THICKETD_METRICS_H
#define THICKETD_METRICS_H

#include "worlds/service.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* On the loop. */
void metrics_append(const Service *service, thk_buffer *out);

#endif
