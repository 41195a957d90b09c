/* Replays stored ticks under another version of the engine.
 *
 * Which plan an agent gets, and in which tick, depends on how the planner searches and counts its
 * work. Store the engine's revision and the search log with each tick. The same revision replays a
 * tick from its input alone. Another revision must also be given the tick's search log. */
#ifndef THICKET_REPLAY_H
#define THICKET_REPLAY_H

#include <thicket/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A hash of the engine's sources. It is never 0, and does not depend on the compiler's options. */
uint64_t thk_engine_revision(void);

/* What the searches of the last tick gave, and to which agents, as bytes in a THK_TEXT. It is empty
 * if no search changed anything in the world. Call this after thk_world_think, before the workspace
 * is used for anything else. The bytes are valid until the workspace's next tick. */
thk_value thk_workspace_search_log(const thk_workspace *workspace);

/* Makes the next tick search nothing, and take all results from `log`, which may be empty. Call
 * this before thk_world_apply. It copies `log`.
 *
 * Nil cancels it. Always pass nil after the last replayed tick: a tick that is refused, or in which
 * no agent of the world has ever planned, does not use the log up.
 *
 * The tick drops the searches that are under way, and the results that agents share. The agents
 * keep waiting, and the next tick that searches starts them again. A damaged log, or the log of
 * another tick, is safe to use: the tick skips the entries that do not fit, so its output may
 * differ. */
void thk_workspace_use_search_log(thk_workspace *workspace, thk_value log);

/* Set this while replaying ticks that release 0.1.0 stored. In that release, an `every` with
 * `catchup` fired at most once in a tick. Images do not store the setting. */
void thk_world_use_first_rules(thk_world *world, bool uses);

/* Call this after replaying the last tick or reload that release 0.1.0 stored. That release did not
 * record which values were written, so this guesses it by the rule for that release's images. It
 * also drops the planner's searches, as restoring such an image does. The world is then the same,
 * whichever of those images the replay began with. */
void thk_world_leave_first_release(thk_world *world);

#ifdef __cplusplus
}
#endif

#endif
