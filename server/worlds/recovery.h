/* Rebuilds a world from its history, also when that history is damaged or no longer replays.
 *
 * 1. The newest image and the records after it give the world exactly.
 * 2. If that image is damaged, an older image and its records give the same.
 * 3. If a record is lost, or a replayed reply differs from the one that was sent, the remaining
 *    requests still give the world the game's values. The world then *needs a resync*, because its
 *    tickets are not the ones that the game knows. Nothing is overwritten until that resync, so a
 *    start with the earlier version or plugin can still rebuild the world exactly.
 * 4. If no image can be used, the world is set aside. */
#ifndef THICKETD_RECOVERY_H
#define THICKETD_RECOVERY_H

#include "worlds/service.h"

/* From the world's mailbox. Fills world->live, and sets world->health. After THK_STORAGE for a
 * world that is not set aside, the disk has failed, and a later try may work. */
thk_status recovery_rebuild(Service *service, World *world, TickResources *resources,
                            thk_error *error);

/* From the world's mailbox, in place of committing the resync that a world needed. Keeps the old
 * history as a recording, and starts a new history with an image of the world at `head`. */
thk_status recovery_commit_resync(Service *service, World *world, LogPosition head,
                                  TickResources *resources, ImageSummary *images, thk_error *error);

#endif
