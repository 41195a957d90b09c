/* Every number that tunes the planner: its budgets, what it charges for each kind of work, and when
 * it changes its strategy. Changing one changes which plan an agent gets, or in which tick. Stored
 * ticks still replay, through the search log (search_log.h).
 *
 * Each constant has a second value, which only tests use: they build the planner again with
 * THICKET_RETUNED to stand for another version. No shared type may depend on these constants. */
#ifndef THICKET_SEARCH_TUNING_H
#define THICKET_SEARCH_TUNING_H

#ifdef THICKET_RETUNED
#define TUNED(value, value_in_tests) (value_in_tests)
#else
#define TUNED(value, value_in_tests) (value)
#endif

/* Default limits of one search: work, and bytes of memory. */
enum {
    ACHIEVE_WORK = TUNED(50000000, 9000000),
    ACHIEVE_MEMORY = TUNED(32 << 20, 12 << 20),
    QUERY_WORK = TUNED(1000000000, 700000000),
    QUERY_MEMORY = TUNED(256 << 20, 200 << 20)
};

/* How a tick's work is shared among the agents (plan_queue.c). */
enum {
    /* The default budget is the first number, plus the second for each agent that can plan. */
    TICK_BUDGET = TUNED(1500000, 400000),
    TICK_BUDGET_PER_PLANNER = TUNED(20, 7),
    /* An agent does not search while it thinks if its world has more planners than this, or if its
     * share of the tick is less than this. */
    MOST_THINKING_PLANNERS = TUNED(1500, 100),
    LEAST_SHARE = TUNED(1000, 30000),
    LEAST_SHARE_WITH_ROLES = TUNED(5000, 30000),
    /* The work of an agent's first try in the queue. With a small budget it is less, so that a tick
     * has room for this many tries. */
    SHORT_TRY = TUNED(150000, 40000),
    LEAST_TRIES_PER_TICK = TUNED(10, 8),
    MOST_SLOW_JOBS = TUNED(8, 2) /* the long searches that run at the same time */
};

/* The searches that a world keeps (searches.c). */
enum {
    /* An agent whose key takes more work to read has a search of its own. */
    MOST_KEY_WORK = TUNED(1000000, 20000),
    /* The room for the searches that are paused and have no place, and what each one takes of it
     * before it has done any work. */
    MOST_PAUSED_BYTES = TUNED(64 << 20, 8 << 20),
    BYTES_PER_JOB = TUNED(64 << 10, 20 << 10),
    /* The room for results is the first number, plus the second for each agent that can plan. A
     * result takes the third, plus its key and its plan. */
    LEAST_RESULT_BYTES = TUNED(64 << 10, 16 << 10),
    RESULT_BYTES_PER_PLANNER = TUNED(64, 20),
    BYTES_PER_RESULT = TUNED(200, 150)
};

/* How far a search may run past the end of its slice of work. */
enum {
    /* Grounding does this much before it first pauses, so an ordinary one reads one tick's world.
     */
    UNPAUSED_GROUNDING = TUNED(1000000, 2000),
    /* One role's candidates or one path cannot pause. A try gives them up after this much, and
     * leaves them to a long search... */
    MOST_OVERRUN_OF_TRY = TUNED(20000, 5000),
    /* ...and a long search ends without a plan after this much, or after one unit for each
     * byte of its memory if that is more. */
    MOST_OVERRUN = TUNED(32 << 20, 8000000)
};

/* A task may take this fraction of a search's memory before it reduces the room for states. */
enum { TASK_MEMORY_ALLOWANCE = TUNED(8, 4) };

/* Work limits of single stages. */
enum {
    MOST_PREPARATION = TUNED(60000000, 30000000),  /* of all the tasks that are made with a brain */
    MOST_WORK_PER_STATE = TUNED(10000000, 300000), /* for the estimate of one state */
    MOST_GOAL_CHECK_WORK = TUNED(1000000, 20000),  /* to check whether more candidates can help */
    MOST_FINGERPRINT_WORK = TUNED(200000, 300),    /* to check whether roles and places changed */
    MOST_WORK_PER_LEG = TUNED(20000000, 600)       /* to find the next waypoint */
};

/* The work that is charged for one item of each kind. */
enum {
    WORK_PER_TRY = TUNED(300, 1000),
    WORK_PER_WAITER = TUNED(30, 12),
    WORK_PER_SHARED_TURN = TUNED(210, 700),
    WORK_PER_KEY_VALUE = TUNED(16, 5),
    WORK_PER_MOVE = TUNED(100, 10),
    WORK_PER_FACT = TUNED(40, 90),
    WORK_PER_TERM = TUNED(6, 11),
    WORK_PER_EVALUATED_TERM = TUNED(8, 3),
    WORK_PER_PART = TUNED(12, 31),
    WORK_PER_WRITER = TUNED(4, 9),
    WORK_PER_CHECK = TUNED(12, 5),
    WORK_PER_CANDIDATE = TUNED(30, 70),
    WORK_PER_NEIGHBOUR = TUNED(30, 7),
    WORK_PER_PATH = TUNED(20, 55),
    WORK_PER_ITEM = TUNED(8, 13),
    WORK_PER_BISECTION = TUNED(64, 20),
    WORK_PER_LINK = TUNED(8, 3),
    WORK_PER_NODE = TUNED(24, 61),
    LONGEST_FREE_SCAN = TUNED(128, 4) /* scanning a longer list costs one unit per item */
};

/* Roles and steps that expand. */
enum {
    /* A search with widened roles gets this fraction of the job's limits. */
    RETRIES_PER_BUDGET = TUNED(8, 3),
    RETRIES_PER_MEMORY = TUNED(4, 2),
    /* The extra candidates of a role grow by this factor with each retry. */
    WIDENING_FACTOR = TUNED(4, 7),
    WIDENING_FACTOR_OF_EACH = TUNED(2, 5),
    /* After this many entities fail a role's `where`, the agents share one pass over its tag. */
    MANY_UNFIT = TUNED(64, 5),
    /* After a step has had no subplan in this many states, it is used only in states where it has
     * had one. */
    MOST_DEAD_ENDS = TUNED(8, 2),
    /* Further outer searches for a cheaper plan, once there is a plan. */
    MOST_EXTRA_SEARCHES = TUNED(16, 0),
    /* Free steps that do no good are removed only from plans up to this length. */
    MOST_PRUNED_STEPS = TUNED(32, 2),
    /* Obstacles are read this many times as far out as a path needs. */
    OBSTACLE_RADIUS_FACTOR = TUNED(2, 3),
    /* The conditions that the reason for having no plan lists. */
    MOST_MISSING = TUNED(8, 1),
    /* The conditions that are put into words to find those, since many may read the same. */
    MOST_WORDED_NEEDS = TUNED(4096, 16)
};

/* The search. */
enum {
    /* The most memory that a unit of work in search_prepare takes. */
    BYTES_PER_PREPARATION = TUNED(16, 20),
    /* A state after this many free steps in a row gives way to others. Otherwise a free step that
     * can be repeated without end could keep them waiting for ever. */
    LONG_FREE_RUN = TUNED(32, 4),
    /* Pruning is tried on the first states. If it keeps too many steps, it is only sampled. */
    TRIAL_STATES = TUNED(128, 10),
    SAMPLE_PERIOD = TUNED(8, 3),
    MOST_KEPT_PERCENT = TUNED(90, 40)
};

/* The stages of a search (search.c), and their methods. */
enum {
    /* The first stage gets this share of the budget, but no more than the work below if the next
     * stage is likely to do better. */
    FIRST_STAGE_PERCENT = TUNED(4, 9),
    WORK_BEFORE_COUNTING = TUNED(4000, 0),
    WORK_BEFORE_GREEDY = TUNED(100000, 0),
    /* The greedy method makes poor plans if it does not know how much a step adds. */
    WORK_BEFORE_BLIND_GREEDY = TUNED(1500000, 0),
    /* However large the budget is, the greedy method gets its turn after this much counting. */
    MOST_FIRST_COUNTING = TUNED(3000000, 500000),
    /* Counting that wants no proof, or can give none, ends when it has found no better plan for
     * this long. The work that its best plan took is added, times the factor. */
    COUNTING_PATIENCE = TUNED(300000, 50000),
    COUNTING_PATIENCE_FACTOR = TUNED(4, 1),
    /* Counting stays in a branch while its bound is within this share of the way from the lowest
     * open bound to the best plan. */
    DIVE_PERCENT = TUNED(30, 70),
    MOST_SEQUENCING_WORK = TUNED(300000, 40000), /* for one careful try at ordering counts */
    UNPAUSED_DRAFT = TUNED(100000, 3000),
    UNPAUSED_SIMPLEX = TUNED(20000, 3000),
    PIVOTS_PER_RESET = TUNED(1000, 200),
    /* The extra turns of the preferred states, each time that the greedy method gets nearer. */
    PREFERRED_BOOST = TUNED(30, 500),
    STATES_BEFORE_NOVELTY = TUNED(64, 8),
    MOST_NOVELTY_BYTES = TUNED(1 << 20, 1 << 16),
    MOST_SHORTENING_WORK = TUNED(200000, 9000), /* to remove needless steps from a greedy plan */
    MOST_GROUPING_WORK = TUNED(1000000, 90000), /* to save journeys in a plan */
    /* Variables for linear tests may take this fraction of the work that preparing is allowed. */
    SUMS_PER_BUDGET = TUNED(2, 3),
    /* If a job may need further searches, one that has a plan ends after this fraction of the work
     * that is left. */
    PROOFS_PER_BUDGET = TUNED(2, 6)
};

/* The weight of the estimate in weighted A*. A higher weight leads it into dead ends when resources
 * run out. */
#define ESTIMATE_WEIGHT TUNED(2.0, 5.0)
/* In a fast search, counting looks only for plans that are cheaper than the best by this factor. */
#define FAST_EXCESS TUNED(1.1, 1.3)

#endif
