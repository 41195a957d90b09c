/* The images that a stopping daemon writes, so that the next start has nothing to replay. */
#ifndef THICKETD_FINAL_IMAGES_H
#define THICKETD_FINAL_IMAGES_H

#include "worlds/service.h"

/* Writes an image of every world that has changed. The scheduler must have stopped. */
void write_final_images(Service *service, TickResources *resources);

#endif
