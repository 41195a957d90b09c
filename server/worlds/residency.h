/* Brings worlds into memory, and takes them out. */
#ifndef THICKETD_RESIDENCY_H
#define THICKETD_RESIDENCY_H

#include "worlds/service.h"

/* ---- From the world's mailbox ---- */

/* Brings the world into memory as its last committed record left it, if it is not there. A world
 * that is set aside is THK_STORAGE, and one for which there is no memory is THK_LIMIT. */
thk_status world_load(Service *service, World *world, TickResources *resources, thk_error *error);

/* This also undoes a tick that has not been committed. */
void world_unload(Service *service, World *world);

/* ---- On the loop ---- */

/* Updates world->published and the daemon's totals. No job of the world may be running. */
void world_publish(Service *service, World *world);

/* For a job that has kept the mailbox of `world`, which found no memory to come back into. Takes
 * the largest world out of memory, if that is larger than `world`, and then repeats the job.
 * Returns false if there is no such world. */
bool world_make_room(Service *service, World *world, Job *job);

/* Notes that a client has used the world. */
void world_touch(Service *service, World *world);

#endif
