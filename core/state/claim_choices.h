/* Finds the first entity of a list that can be claimed.
 *
 * Many agents often choose from the same list, whose first entities are all taken. So a tick
 * remembers how many are taken, and the next agent starts after those. That is correct as long as
 * no claim is released: while agents think, and again while the claims are granted. */
#ifndef THICKET_STATE_CLAIM_CHOICES_H
#define THICKET_STATE_CLAIM_CHOICES_H

#include "state/claims.h"

/* Returns the first entity of `list` for which `claim` fits, or 0. The claim's own entity is
 * ignored. The list must be stored, and not a temporary. */
Handle choices_first(Tick *tick, Object *list, Claim claim);
/* Whether `claim` would fit for any entity of `list` if the claims in `own` were released. */
bool choices_any(Tick *tick, Object *list, Claim claim, const Claims *own);
/* Call this when the agents have thought, before the tick's cache is emptied. */
void choices_release_lists(Tick *tick);

#endif
