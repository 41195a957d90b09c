/* Spatial queries in a moving crowd, beside a hand-written grid. */
#include "common/comparison.h"
#include "space/crowd.h"

enum { AGENTS = 10000, TICKS = 50 };

static const CrowdRules weakest = {WEAKEST, .clustered = false};

static Comparison of_crowd(const CrowdRules *rules, uint32_t agents, double thinking_target) {
    return (Comparison){crowd_simulation(rules, agents, TICKS), .wire_forms = 1,
                        .targets = {.thinking = thinking_target}};
}

bool bench_space(const Settings *settings) {
    Comparison comparison = of_crowd(&weakest, AGENTS, 1.5);
    return compare(settings, &comparison, 1);
}

bool bench_space_100k(const Settings *settings) {
    Comparison sizes[] = {of_crowd(&weakest, AGENTS, 0), of_crowd(&weakest, 10 * AGENTS, 0)};
    sizes[0].title = "10,000 agents";
    sizes[1].title = "100,000 agents";
    if (!compare(settings, sizes, 2)) return false;
    report((Figure){"thinking, as a multiple of 10,000's", samples_median(&sizes[1].thinking),
                    PER_AGENT_TICK, samples_median(&sizes[0].thinking), .target = 1.5});
    return true;
}

bool bench_space_more(const Settings *settings) {
    static const CrowdRules clusters = {WEAKEST, .clustered = true},
                            wounded = {NEAREST_WOUNDED, .clustered = false},
                            count = {COUNT_NEAR, .clustered = false};
    Comparison cases[] = {of_crowd(&clusters, AGENTS, 0), of_crowd(&wounded, AGENTS, 0),
                          of_crowd(&count, AGENTS, 0)};
    cases[0].title = "the weakest, in clusters of 100 on a map 1,000,000 wide";
    cases[1].title = "nearest([e in red where e.hp < 50])";
    cases[2].title = "count(near(red, 10))";
    return compare(settings, cases, 3);
}
