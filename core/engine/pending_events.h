/* The events that a reload has caused, which wait for the next reply. They were sent under the old
 * brain, and the new brain may not declare them. So each keeps its own name and the names of its
 * parameters. */
#ifndef THICKET_ENGINE_PENDING_EVENTS_H
#define THICKET_ENGINE_PENDING_EVENTS_H

#include "state/tick.h"
#include "value/stream.h"

/* Stores the events of the outbox in the world. */
void pending_events_keep(thk_workspace *workspace);
/* Puts the stored events first in the outbox, except those of agents that have been removed. */
void pending_events_deliver(thk_workspace *workspace);

/* They end an image. An image without any has no bytes for them. */
void pending_events_save(StreamWriter *writer, const thk_world *world);
void pending_events_restore(StreamReader *reader, thk_world *world);

#endif
