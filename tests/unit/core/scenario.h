/* Tests as small scripts. A scenario's nodes become the tree of agent 1, which sends the event `ok`
 * when they succeed and `no` when they fail. Its script is ticks, 0.1 s apart, between `|`. A tick
 * is what the game sends, then `>`, then what must come back, as words without spaces:
 *
 *   hp=5  7.hp=5  @night=true    a field or var of agent 1; of entity 7; a global
 *   7.tree='main'                makes 7 an agent like 1
 *   ok:walk  no:walk  7.ok:walk  the result of the newest `walk`
 *   ok:find=[1,2]                the same, with a value or a reason
 *   rm:7  x9  ,'dt':0.5          a removal; nine such ticks; any further part of the request
 *   edit:walk/run&(1)/(2)        a reload with these replacements; `_` is a space, `^` is `_`
 *   discard:n                    lets the next reload lose the values of `n`
 *   report:TEXT                  the last reload's report must hold TEXT, with `_` for a space
 *
 *   -walk  +walk(1)  ~walk(2)    a cancel, a start, an amendment; with `7.` before, agent 7's
 *   say('hi')                    an event
 *   hold(9)  free(9)             a claim on entity 9 that began or ended
 *   error:TEXT  rejected:TEXT    whose message holds TEXT, with `_` for a space
 *   ?vars.n=3  ?7.claimed=[]     last: a part of what `agent.inspect` gives afterwards
 */
#ifndef THICKET_TEST_SCENARIO_H
#define THICKET_TEST_SCENARIO_H

#include "fixture.h"

typedef struct {
    const char *name, *nodes, *script;
    const char *declarations; /* beyond the usual ones; may be NULL */
} Scenario;

extern const char usual_declarations[];

/* Runs the scenario twice. The second time, the world is saved and restored before every tick. */
void scenario_play(const Scenario *scenario);
/* Runs each scenario as a separate test. Returns how many failed. */
int scenarios_run(const Scenario *scenarios, size_t count);

#endif
