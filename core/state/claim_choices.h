/* Finds the first entity of a list that can be claimed.
 *
 * Many agents often choose from the same list, whose first entities are all taken. So a tick
 * remembers how many are taken, and the next agent starts after those. That is correct as long as
 * no claim is released: while agents think, and again while the claims are granted. */
#ifndef THICKET_STATE_CLAIM_CHOICES_H
#define THICKET_STATE_CLAIM_CHOICES_H

#include "state/claims.h"

/* Returns the first entity of `list` for which `claim` fits, or 0. The claim's own entity is
 * ignored. `is_lasting` promises that the list is neither changed nor replaced by another at the
 * same address until choices_forget is called. */
Handle choices_first(Tick *tick, const Object *list, bool is_lasting, Claim claim);
/* Whether `claim` would fit for any entity of `list` if the claims in `own` were released. */
bool choices_any(Tick *tick, const Object *list, bool is_lasting, Claim claim, const Claims *own);
/* Call this after claims have been released, and before the tick's results are freed. */
void choices_forget(Tick *tick);

#endif
