/* The timers of `cooldown(key: ...)`. Each type of key has one hidden var of the brain: a map from
 * a key to the time at which its timer ends. For example, an agent may hold {bite: 12 s} for the
 * enum Spell, and {"shout": 9 s} for strings. Images and reloads treat these like other vars. */
#ifndef THICKET_STATE_COOLDOWNS_H
#define THICKET_STATE_COOLDOWNS_H

#include "state/tick.h"

/* The var for keys of this type, or NULL if the brain has none. */
const Variable *cooldowns_find(const thk_brain *brain, const Type *key_type);

/* When the agent's timer for the key ends. It is 0 if there is no timer. */
Time cooldown_end(const Tick *tick, const Variable *timers, unsigned lane, Cell key);
/* Returns false if the agent's map is full. It may spend fuel, but gives no error. */
bool cooldown_set_end(Tick *tick, const Variable *timers, unsigned lane, Cell key, Time end);

/* The timers under way, for `agent.inspect`: {"shout": 9, "Spell.bite": 12}, on the clock. */
thk_value cooldowns_describe(const thk_world *world, Arena *arena, uint32_t slot);
/* The same for `agent.save`: [["", "shout", 1], ["Spell", "bite", 4]], in seconds from now. */
thk_value cooldowns_save(const thk_world *world, Arena *arena, uint32_t slot);
/* Whether `saved` is nil, or has the form that cooldowns_save gives. */
bool cooldowns_are_well_formed(thk_value saved);
/* Replaces the agent's timers. Those whose key the brain lacks are dropped. */
void cooldowns_receive(thk_world *world, const Tick *tick, uint32_t slot, thk_value saved);

#endif
