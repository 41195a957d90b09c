/* Lets the engine skip the agents whose next think would do nothing.
 *
 * A think is a pure function of what it reads. If a think has changed nothing and sent nothing, the
 * next one does the same until something that it read changes. So its agent sleeps until then.
 * Waking an agent too often is only slower, but waking it too seldom is a wrong result.
 *
 * - eval/recorded_think.h finds the agents that may sleep, and dependencies.h records their reads.
 * - This file keeps the sleepers, and wakes them. Whatever changes a world outside a think must
 *   call one of its functions.
 * - engine/recording_policy.h decides which blocks are worth recording.
 *
 * Sleep is a cache. It is not saved, and everyone is awake after a restore or a reload. */
#ifndef THICKET_STATE_SLEEP_H
#define THICKET_STATE_SLEEP_H

#include "base/clock.h"
#include "state/place_index.h"
#include "state/written.h"

#define NEVER INT64_MAX

static inline void lower_time(Time *time, Time most) { *time = most < *time ? most : *time; }

/* ---- Topics ---- */

enum {
    TOPIC_ANY_ENTITY,    /* any entity has changed, or has been removed */
    TOPIC_BOUNDARIES,    /* any entity's boundary has changed */
    TOPIC_AGENT_COUNT,   /* an agent has come or gone */
    TOPIC_ENTITY_PLACES, /* see places_topic */
    TOPIC_REMOVAL_PLACES,
    TOPIC_OF_FIRST_GROUP
};

/* A member of the group has come, gone or changed. */
static inline uint32_t group_topic(uint32_t group) { return TOPIC_OF_FIRST_GROUP + 2 * group; }

/* Every agent with a place of this group also has this topic. The topic wakes them all when that is
 * cheaper than searching the places. `group` may be ONE_ENTITY, and only then does `only_count`
 * matter. */
static inline uint32_t places_topic(uint32_t group, bool only_count) {
    if (group != ONE_ENTITY) return group_topic(group) + 1;
    return only_count ? TOPIC_REMOVAL_PLACES : TOPIC_ENTITY_PLACES;
}

static inline uint32_t first_global_topic(const thk_brain *brain) {
    return group_topic((uint32_t)brain->tags.count + 1);
}

static inline uint32_t global_topic(const thk_brain *brain, const Variable *global) {
    return first_global_topic(brain) + global->offset;
}

/* An agent whose topics do not fit stays awake. */
enum { MOST_TOPICS = 24 };

/* The lanes of one block that depend on each topic. */
typedef struct {
    size_t count;
    struct {
        uint32_t topic;
        Lanes lanes;
    } items[MOST_TOPICS];
} Topics;

/* Returns false if there is no room. It may use the place of a topic that has no lanes. */
bool topics_add(Topics *topics, uint32_t topic, Lanes lanes);

/* ---- The sleepers of a world ---- */

/* A stamp numbers one agent's places of one kind, and tells that kind. */
enum { STAMP_BITS = 31 };

static inline PlaceKind stamp_kind(uint32_t stamp) { return (PlaceKind)(stamp % PLACE_KINDS); }

/* What the lanes of a recorded block depend on. Only the thread that thinks for the block writes
 * this during the think. */
typedef struct BlockSleep {
    double credit;      /* see engine/recording_policy.h */
    uint64_t last_tick; /* in which `credit` was computed */
    uint32_t tree;
    bool has_had_sleepers;
    /* The lanes that depend on their `places`. The others keep theirs in case they read them again.
     */
    Lanes has_places[PLACE_KINDS];
    Topics topics;
    Time deadlines[LANE_COUNT];
    struct {
        uint64_t hash;
        uint32_t stamp, count; /* of its entries in the index of places; 0 if it has none */
    } places[LANE_COUNT][PLACE_KINDS];
} BlockSleep;

enum { MOST_OWN_FIELDS = 6 };

/* The first fields of its own agent that a tree reads. They are prefetched for an agent that wakes.
 */
typedef struct {
    bool is_listed;
    uint32_t count;
    const Variable *items[MOST_OWN_FIELDS];
} OwnFields;

typedef struct {
    OwnFields own_fields; /* listed when a block of the tree is first recorded */
    uint32_t recorded_blocks;
    uint64_t sampled_at; /* the tick in which the last sample of its blocks began to record */
    RecordingWait wait;  /* for the next sample */
} TreeSleep;

/* The entities whose readers have been woken in one round. A second change to such an entity has
 * nobody left to wake, unless it is a move. */
typedef struct {
    uint64_t round, bits;
} ChangedSlots;

typedef struct Sleep {
    size_t sleeper_count;
    size_t capacity; /* of the arrays by block; a power of two, and at least 64 */
    struct {
        Lanes asleep;
        BlockSleep *details; /* NULL if the block is not recorded */
    } * blocks;
    uint64_t *skipped;       /* one bit per block, which is set only if no agent in it is awake */
    uint64_t *skipped_words; /* one bit per word of `skipped`, which is set if the word is full */
    /* No sleeper has a deadline before these: by block, by each 64 blocks, and in the world. */
    Time *earliest, *earliest_by_word, earliest_of_all;
    size_t topic_count;
    struct {
        bool has_readers;
        uint64_t *blocks; /* one bit per block that may have readers; may be NULL */
    } * topics;
    uint64_t *read_groups; /* one bit per group whose topic or whose places have readers */
    size_t read_group_count;
    uint64_t round; /* counts the times that agents have thought, and so may have fallen asleep */
    VECTOR(ChangedSlots) changed; /* by each 64 slots */
    PlaceIndex places;
    size_t work_left;   /* for searching the places in this tick, in entries, cells and corners */
    size_t place_count; /* of the entries that are not out of date */
    uint32_t last_stamp;
    TreeSleep *trees;
    size_t change_count;
    PlaceChange changes[MOST_PLACE_CHANGES]; /* for which the places have yet to be searched */
} Sleep;

static inline bool sleep_has_sleeper(const Sleep *sleep, LaneAddress agent) {
    return agent / LANE_COUNT < sleep->capacity &&
           has_lane(sleep->blocks[agent / LANE_COUNT].asleep, address_lane(agent));
}

static inline void sleep_set_skipped(Sleep *sleep, uint32_t block, bool is_skipped) {
    bit_set_put(sleep->skipped, block, is_skipped);
    bit_set_put(sleep->skipped_words, block / 64, is_skipped && !~sleep->skipped[block / 64]);
}

/* Takes work from what is left for searching the places. Returns false if there is not enough. */
static inline bool sleep_spend(Sleep *sleep, double work) {
    bool has_enough = work <= (double)sleep->work_left;
    sleep->work_left -= has_enough ? (size_t)work : 0;
    return has_enough;
}

static inline bool sleep_has_stamp(const Sleep *sleep, LaneAddress agent, uint32_t stamp) {
    const BlockSleep *details = sleep->blocks[agent / LANE_COUNT].details;
    return details && details->places[address_lane(agent)][stamp_kind(stamp)].stamp == stamp;
}

/* ---- sleep.c: falling asleep ---- */

/* Creates the world's Sleep if it has none, and gives it room for all blocks. */
Sleep *sleep_reserve(thk_world *world);
/* Wakes everyone, and frees all that sleep has kept. */
void sleep_free(thk_world *world);

BlockSleep *sleep_start_recording(thk_world *world, const Block *block);
/* Wakes the block's agents, and forgets what they depend on. The block need not be recorded. */
void sleep_stop_recording(thk_world *world, uint32_t block);

/* Lets these lanes of a recorded block sleep. No deadline of theirs is before `earliest`. */
void sleep_add_sleepers(Sleep *sleep, const Block *block, Lanes lanes, Time earliest);
/* Call this when a topic in the block's details has got its first lane. */
void sleep_index_topics(thk_world *world, uint32_t block);
void sleep_set_has_readers(thk_world *world, uint32_t topic, bool has_readers);
/* Replaces one lane's places of one kind. `count` is not 0. */
void sleep_set_places(thk_world *world, LaneAddress agent, const Place *places, size_t count);
/* Call this once in each tick, after the last agent has fallen asleep. */
void sleep_end_think(thk_world *world);

/* ---- wake.c ---- */

void sleep_wake_lanes(Sleep *sleep, uint32_t block, Lanes lanes);
/* Wakes the agents whose deadline has come. */
void sleep_wake_at(Sleep *sleep, Time now);

#endif
