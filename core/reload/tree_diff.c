/* Finds the matches that tree_diff.h describes. pair_branches and align_siblings call each other.
 * Each can compute only the score of its best choice, or also record that choice. */
#include "reload/tree_diff.h"

#include <math.h>

enum {
    NODE_SCORE = 16,
    SAME_TEXT_SCORE = 4,
    SAME_NUMBERS_SCORE = 4,
    WRAP_PENALTY = 1, /* so that a match at the same depth wins a tie */
    MOST_WORK = 1 << 20,
    WORK_PER_NODE = 16 /* each tree may do this much, even when MOST_WORK is used up */
};

static uint32_t short_hash(const char *text) {
    uint64_t hash = 0;
    for (const char *at = text; at && *at; at++)
        hash = *at == ' ' ? hash : hash_add(hash, (uint8_t)*at);
    return text ? (uint32_t)hash | 1 : 0;
}

uint32_t diff_kind(Construct construct, bool is_planned, const char *title) {
    return (uint32_t)hash_text(construct * 2 + is_planned, title);
}

static bool has_kept_memory(const Node *node) {
    bool found = false;
    for (size_t i = 0; i < node->flags.count; i++)
        found |= node->flags.items[i].lifetime == LIFE_KEPT;
    for (size_t i = 0; i < node->cells.count; i++)
        found |= node->cells.items[i]->lifetime == LIFE_KEPT;
    return found;
}

/* Adds up the sizes of the constant numbers in `expr`, which may be NULL. It reads at most
 * `*budget` terms, because expressions that share their parts can be very large. */
static double sum_numbers(const Expr *expr, int *budget) {
    if (!expr || --*budget < 0) return 0;
    if (expr->kind == EXPR_CONSTANT && expr->type == &int_type)
        return fabs((double)expr->constant->i);
    if (expr->kind == EXPR_CONSTANT) return expr->type == &float_type ? fabs(expr->constant->f) : 0;
    double sum = 0;
    for (uint32_t i = 0; i < expr->operand_count; i++)
        sum += sum_numbers(expr->operands[i], budget);
    return sum;
}

/* The bits of a positive double grow with its value, so their upper half does too. */
static uint32_t numbers_of(const Node *node) {
    int budget = 64;
    Cell sum = {.f = 0};
    for (uint32_t i = 0; i < node->argument_count; i++)
        sum.f += sum_numbers(node->arguments[i], &budget);
    return (uint32_t)(sum.bits >> 32);
}

DiffNode diff_node(const Node *node, const char *title) {
    return (DiffNode){diff_kind(node->type->construct, node->is_planned, title),
                      short_hash(node->label),
                      node->type->is_named_by_subject ? short_hash(node->subject) : 0,
                      short_hash(node->head ? strchr(node->head, '(') : NULL),
                      node->last_id - node->id + 1,
                      has_kept_memory(node),
                      numbers_of(node),
                      node->type->construct == CONSTRUCT_LET};
}

#define FOR_EACH_BRANCH(child, tree, node)                                                         \
    for (uint32_t(child) = (node) + 1; (child) < (node) + (tree).items[node].size;                 \
         (child) += (tree).items[child].size)

/* The score for matching two nodes, without their children. */
static uint32_t node_score(const DiffNode *a, const DiffNode *b) {
    bool is_same = a->text == b->text && a->label == b->label;
    bool has_same_numbers = a->numbers == b->numbers && (a->numbers || is_same);
    return NODE_SCORE * (a->keeps_memory && b->keeps_memory ? 2 : 1) + is_same * SAME_TEXT_SCORE +
           has_same_numbers * SAME_NUMBERS_SCORE;
}

void diff_tree_finish(DiffTree *tree) {
    for (uint32_t i = (uint32_t)tree->count; i-- > 0;) {
        DiffNode *node = &tree->items[i];
        uint32_t position = 0;
        node->parent = NO_MATCH;
        node->weight = node_score(node, node);
        node->all_numbers = node->numbers;
        node->hash = hash_add(hash_add((uint64_t)node->kind << 32 | node->label,
                                       (uint64_t)node->name << 32 | node->text),
                              (uint64_t)node->numbers << 1 | node->keeps_memory);
        FOR_EACH_BRANCH(child, *tree, i) {
            tree->items[child].parent = i;
            tree->items[child].position = position++;
            node->weight += tree->items[child].weight;
            node->all_numbers += tree->items[child].all_numbers;
            node->hash = hash_add(node->hash, tree->items[child].hash);
        }
    }
}

typedef struct {
    Differ *shared;
    DiffTree from, to;
    uint32_t *matches, *sources; /* by old node, and by new node */
    size_t most_work;
    bool *is_doubtful; /* by old node; may be NULL */
} Diff;

typedef VECTOR(uint32_t) Branches;

static bool spend(Diff *diff, size_t work) {
    if (diff->shared->work + work > diff->most_work) return false;
    diff->shared->work += work;
    return true;
}

static Branches children_of(const Diff *diff, DiffTree tree, uint32_t node) {
    Branches children = {0};
    FOR_EACH_BRANCH(child, tree, node) PUSH_IN(diff->shared->arena, children, child);
    return children;
}

static void record(Diff *diff, uint32_t old, uint32_t new) {
    diff->matches[old] = new;
    diff->sources[new] = old;
}

/* Marks an old branch for which another match was as good. */
static void doubt(Diff *diff, uint32_t old) {
    if (diff->is_doubtful) memset(&diff->is_doubtful[old], true, diff->from.items[old].size);
}

static uint32_t pair_branches(Diff *diff, uint32_t old, uint32_t new, bool records);

/* ---- Two lists of siblings ---- */

typedef struct {
    Diff *diff;
    Branches from, to;
    uint32_t *partners[2]; /* by position in `from` and in `to`: the position in the other list */
} Alignment;

static void join(Alignment *alignment, uint32_t old, uint32_t new) {
    alignment->partners[0][old] = new;
    alignment->partners[1][new] = old;
}

static const DiffNode *branch_at(const Alignment *alignment, int side, size_t position) {
    const Diff *diff = alignment->diff;
    return side ? &diff->to.items[alignment->to.items[position]]
                : &diff->from.items[alignment->from.items[position]];
}

/* Of two equal branches the earlier one runs first, so the start of the lists is joined first. */
static void join_equal_ends(Alignment *alignment) {
    uint32_t start = 0, old = (uint32_t)alignment->from.count, new = (uint32_t)alignment->to.count;
    for (; start < old && start < new &&branch_at(alignment, 0, start)->hash ==
                              branch_at(alignment, 1, start)->hash;
         start++)
        join(alignment, start, start);
    for (; start < old && start < new &&branch_at(alignment, 0, old - 1)->hash ==
                              branch_at(alignment, 1, new - 1)->hash;
         old--, new --)
        join(alignment, old - 1, new - 1);
}

/* What identifies a node. It is 0 if nothing does. */
typedef uint64_t KeyOf(const DiffNode *node);

static uint64_t name_key(const DiffNode *node) {
    uint32_t name = node->name ? node->name : node->label;
    return name ? (uint64_t)node->kind << 32 | name : 0;
}

static uint64_t content_key(const DiffNode *node) { return node->hash; }

/* Finds the items that are the only ones with their key. */
typedef struct {
    IdMap sides[2]; /* an index plus 1, or AMBIGUOUS */
} KeyIndex;

#define AMBIGUOUS UINT64_MAX

static void key_add(const Diff *diff, KeyIndex *index, int side, uint64_t key, uint32_t item) {
    IdMap *map = &index->sides[side];
    if (key) idmap_put(map, diff->shared->heap, key, idmap_get(map, key) ? AMBIGUOUS : item + 1);
}

/* The new item with the key, if it and the old one are unique. Otherwise NO_MATCH. */
static uint32_t key_find(const KeyIndex *index, uint64_t key) {
    uint64_t old = idmap_get(&index->sides[0], key), new = idmap_get(&index->sides[1], key);
    return old && new &&old != AMBIGUOUS &&new != AMBIGUOUS ? (uint32_t) new - 1 : NO_MATCH;
}

static void key_free(const Diff *diff, KeyIndex *index) {
    for (int side = 0; side < 2; side++) idmap_free(&index->sides[side], diff->shared->heap);
}

static Branches unjoined(const Alignment *alignment, int side) {
    Branches positions = {0};
    for (uint32_t i = 0; i < (side ? alignment->to : alignment->from).count; i++) {
        if (alignment->partners[side][i] == NO_MATCH)
            PUSH_IN(alignment->diff->shared->arena, positions, i);
    }
    return positions;
}

static void join_by_key(Alignment *alignment, KeyOf *key_of) {
    Branches left[] = {unjoined(alignment, 0), unjoined(alignment, 1)};
    if (!left[0].count || !left[1].count || left[0].count + left[1].count == 2) return;
    KeyIndex index = {0};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < left[side].count; i++)
            key_add(alignment->diff, &index, side,
                    key_of(branch_at(alignment, side, left[side].items[i])), left[side].items[i]);
    }
    for (size_t i = 0; i < left[0].count; i++) {
        uint32_t new = key_find(&index, key_of(branch_at(alignment, 0, left[0].items[i])));
        if (new != NO_MATCH) join(alignment, left[0].items[i], new);
    }
    key_free(alignment->diff, &index);
}

/* For each position: the new position of the last joined branch before it, or NO_MATCH. Two
 * branches with the same result are in the same place among the joined ones. */
static uint32_t *find_places(const Alignment *alignment, int side) {
    size_t count = (side ? alignment->to : alignment->from).count;
    uint32_t *places = TAKE_ARRAY(alignment->diff->shared->arena, uint32_t, count), last = NO_MATCH;
    for (uint32_t i = 0; i < count; i++) {
        places[i] = last;
        if (alignment->partners[side][i] != NO_MATCH) last = side ? i : alignment->partners[0][i];
    }
    return places;
}

typedef struct {
    uint32_t rank; /* twice the score, plus 1 if the place is the same */
    uint32_t old, new;
    uint64_t distance; /* between their numbers, if that decides a tie */
} Candidate;

static int best_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->rank != b->rank) return a->rank > b->rank ? -1 : 1;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    if (a->old != b->old) return a->old < b->old ? -1 : 1;
    return (a->new > b->new) - (a->new < b->new);
}

static uint64_t distance_between(const DiffNode *a, const DiffNode *b) {
    return a->all_numbers > b->all_numbers ? a->all_numbers - b->all_numbers
                                           : b->all_numbers - a->all_numbers;
}

static bool is_open(const Alignment *alignment, const Candidate *candidate) {
    return alignment->partners[0][candidate->old] == NO_MATCH &&
           alignment->partners[1][candidate->new] == NO_MATCH;
}

/* Marks the branches for which joining `chosen` decides a tie. The candidates are sorted. */
static void doubt_ties(const Alignment *alignment, const Candidate *chosen, const Candidate *end) {
    for (const Candidate *rival = chosen + 1; rival < end && rival->rank == chosen->rank; rival++) {
        if (!is_open(alignment, rival) || (rival->old != chosen->old && rival->new != chosen->new))
            continue;
        doubt(alignment->diff, alignment->from.items[chosen->old]);
        doubt(alignment->diff, alignment->from.items[rival->old]);
    }
}

/* Marks the joined branches that have an equal sibling which is still to be joined. */
static void doubt_copies(const Alignment *alignment, const Branches unjoined[2]) {
    Diff *diff = alignment->diff;
    IdMap hashes = {0};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < unjoined[side].count; i++)
            idmap_put(&hashes, diff->shared->heap,
                      branch_at(alignment, side, unjoined[side].items[i])->hash | 1, 1);
    }
    for (size_t i = 0; i < alignment->from.count; i++) {
        if (alignment->partners[0][i] != NO_MATCH &&
            idmap_get(&hashes, branch_at(alignment, 0, i)->hash | 1))
            doubt(diff, alignment->from.items[i]);
    }
    idmap_free(&hashes, diff->shared->heap);
}

/* A branch that has changed its place must still be half the same. Ties follow the order of the
 * branches. A lone branch has no order to keep, so it takes the nearest numbers: `hp < 75` becomes
 * `hp < 70` rather than `hp < 50`. */
static void join_most_similar(Alignment *alignment, Branches old, Branches new, bool records) {
    Diff *diff = alignment->diff;
    const uint32_t *places[] = {find_places(alignment, 0), find_places(alignment, 1)};
    Candidate *candidates = TAKE_ARRAY(diff->shared->arena, Candidate, old.count * new.count);
    size_t count = 0;
    for (size_t i = 0; i < old.count * new.count; i++) {
        uint32_t a = old.items[i / new.count], b = new.items[i % new.count];
        uint32_t score =
            pair_branches(diff, alignment->from.items[a], alignment->to.items[b], false);
        uint64_t distance =
            old.count == 1 || new.count == 1
                ? distance_between(branch_at(alignment, 0, a), branch_at(alignment, 1, b))
                : 0;
        bool is_in_place = places[0][a] == places[1][b];
        if (is_in_place ? score > 0
                        : 2 * score >= branch_at(alignment, 0, a)->weight &&
                              2 * score >= branch_at(alignment, 1, b)->weight)
            candidates[count++] = (Candidate){2 * score + is_in_place, a, b, distance};
    }
    qsort(candidates, count, sizeof *candidates, best_first);
    for (const Candidate *next = candidates; next < candidates + count; next++) {
        if (!is_open(alignment, next)) continue;
        if (records) doubt_ties(alignment, next, candidates + count);
        join(alignment, next->old, next->new);
    }
}

static uint32_t align_siblings(Diff *diff, Branches from, Branches to, bool records) {
    if (!from.count || !to.count) return 0;
    uint32_t *partners = TAKE_ARRAY(diff->shared->arena, uint32_t, from.count + to.count),
             score = 0;
    for (size_t i = 0; i < from.count + to.count; i++) partners[i] = NO_MATCH;
    Alignment alignment = {diff, from, to, {partners, partners + from.count}};
    join_equal_ends(&alignment);
    join_by_key(&alignment, name_key);
    join_by_key(&alignment, content_key);
    Branches old = unjoined(&alignment, 0), new = unjoined(&alignment, 1);
    if (records) doubt_copies(&alignment, (Branches[]){old, new});
    if (spend(diff, old.count * new.count)) join_most_similar(&alignment, old, new, records);
    else
        for (size_t i = 0; i < old.count && i < new.count; i++)
            join(&alignment, old.items[i], new.items[i]);
    for (size_t i = 0; i < from.count; i++) {
        if (partners[i] != NO_MATCH)
            score += pair_branches(diff, from.items[i], to.items[partners[i]], records);
    }
    return score;
}

/* ---- Two branches ---- */

static bool may_match(const DiffNode *a, const DiffNode *b) {
    return a->kind == b->kind && (a->label == b->label || !a->label || !b->label);
}

/* A state with another name counts as renamed only if half of its body is the same, or if
 * neither state has a body. */
static bool is_renamed(const DiffNode *a, const DiffNode *b, uint32_t body_score) {
    return 2 * body_score >= a->weight - node_score(a, a) &&
           2 * body_score >= b->weight - node_score(b, b);
}

/* One way to pair two branches: their roots' children are aligned, or a root is left out. */
typedef struct {
    uint32_t score;
    uint32_t old, new; /* the branches themselves, or a child in place of one of them */
    bool matches_roots;
    bool is_tied; /* another child in place of the branch was as good */
} Pairing;

/* Tries leaving out the root of one branch, which may be a wrapper that was added or removed. */
static void try_unwrapping(Diff *diff, uint32_t old, uint32_t new, int side, Pairing *best) {
    DiffTree tree = side ? diff->to : diff->from;
    uint32_t other_weight = side ? diff->from.items[old].weight : diff->to.items[new].weight;
    FOR_EACH_BRANCH(child, tree, side ? new : old) {
        uint32_t least = best->score + WRAP_PENALTY;
        if (tree.items[child].weight < least || other_weight < least) continue;
        Pairing pairing = {0, side ? old : child, side ? child : new};
        uint32_t score = pair_branches(diff, pairing.old, pairing.new, false);
        pairing.score = score - WRAP_PENALTY;
        if (score > least) *best = pairing;
        else best->is_tied |= score == least && (side ? best->new != new : best->old != old);
    }
}

static Pairing choose_pairing(Diff *diff, uint32_t old, uint32_t new) {
    const DiffNode *a = &diff->from.items[old], *b = &diff->to.items[new];
    uint32_t body = align_siblings(diff, children_of(diff, diff->from, old),
                                   children_of(diff, diff->to, new), false);
    Pairing best = {body > 2 * WRAP_PENALTY ? body - 2 * WRAP_PENALTY : 0, old, new};
    if (may_match(a, b) && (a->name == b->name || is_renamed(a, b, body)))
        best = (Pairing){body + node_score(a, b), old, new, true};
    /* The same name is the author's word that the node is the same. */
    if (best.matches_roots && name_key(a) && name_key(a) == name_key(b)) return best;
    try_unwrapping(diff, old, new, 1, &best);
    try_unwrapping(diff, old, new, 0, &best);
    return best;
}

static uint32_t pair_branches(Diff *diff, uint32_t old, uint32_t new, bool records) {
    const DiffNode *a = &diff->from.items[old], *b = &diff->to.items[new];
    if (a->hash == b->hash && a->size == b->size) {
        for (uint32_t i = 0; records && i < a->size; i++) record(diff, old + i, new + i);
        return a->weight;
    }
    uint64_t key = hash_add(a->hash, b->hash), known = idmap_get(&diff->shared->scores, key);
    if (!records && known) return (uint32_t)known - 1;
    if (!records && !spend(diff, 2)) return may_match(a, b) ? node_score(a, b) : 0;

    Pairing best = choose_pairing(diff, old, new);
    idmap_put(&diff->shared->scores, diff->shared->heap, key, (uint64_t)best.score + 1);
    if (!records) return best.score;
    if (best.is_tied) doubt(diff, best.old);
    if (best.old != old || best.new != new) return pair_branches(diff, best.old, best.new, true);
    if (best.matches_roots) record(diff, old, new);
    align_siblings(diff, children_of(diff, diff->from, old), children_of(diff, diff->to, new),
                   true);
    return best.score;
}

/* ---- Branches that have moved to another parent ---- */

static bool is_all_unmatched(const uint32_t *matches, uint32_t first, uint32_t size) {
    for (uint32_t i = first; i < first + size; i++) {
        if (matches[i] != NO_MATCH) return false;
    }
    return true;
}

static void match_moved(Diff *diff, KeyOf *key_of) {
    KeyIndex index = {0};
    for (uint32_t i = 0; i < diff->from.count; i++) {
        if (diff->matches[i] == NO_MATCH) key_add(diff, &index, 0, key_of(&diff->from.items[i]), i);
    }
    for (uint32_t i = 0; i < diff->to.count; i++) {
        if (diff->sources[i] == NO_MATCH) key_add(diff, &index, 1, key_of(&diff->to.items[i]), i);
    }
    for (uint32_t old = 0; old < diff->from.count; old++) {
        uint32_t new = key_find(&index, key_of(&diff->from.items[old]));
        if (new == NO_MATCH || diff->matches[old] != NO_MATCH || diff->sources[new] != NO_MATCH)
            continue;
        if (is_all_unmatched(diff->matches, old, diff->from.items[old].size) &&
            is_all_unmatched(diff->sources, new, diff->to.items[new].size))
            pair_branches(diff, old, new, true);
        else record(diff, old, new);
    }
    key_free(diff, &index);
}

static uint64_t label_key(const DiffNode *node) { return node->name ? 0 : name_key(node); }

static uint64_t kept_memory_key(const DiffNode *node) {
    if (!node->keeps_memory || name_key(node)) return 0;
    return hash_add((uint64_t)node->kind << 32 | node->text, node->numbers);
}

static uint32_t *no_matches(Arena *arena, size_t count) {
    return memset(TAKE_ARRAY(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

/* The same nodes in the same order, with each `let` as a leaf. */
static DiffTree as_written(Arena *arena, DiffTree tree) {
    size_t first_let = 0;
    while (first_let < tree.count && !tree.items[first_let].is_let) first_let++;
    if (first_let == tree.count) return tree;
    DiffTree flat = {TAKE_ARRAY(arena, DiffNode, tree.count), tree.count, tree.count};
    for (size_t i = 0; i < tree.count; i++) {
        flat.items[i] = tree.items[i];
        if (i && tree.items[i].is_let) flat.items[i].size = 1;
    }
    diff_tree_finish(&flat);
    return flat;
}

uint32_t *diff_trees(Differ *differ, DiffTree from, DiffTree to, bool *is_doubtful) {
    Diff diff = {differ,
                 as_written(differ->arena, from),
                 as_written(differ->arena, to),
                 no_matches(differ->arena, from.count),
                 no_matches(differ->arena, to.count),
                 (differ->work > MOST_WORK ? differ->work : MOST_WORK) +
                     WORK_PER_NODE * (from.count + to.count)};
    diff.is_doubtful = is_doubtful;
    if (!from.count || !to.count) return diff.matches;
    pair_branches(&diff, 0, 0, true);
    match_moved(&diff, label_key);
    match_moved(&diff, content_key);
    match_moved(&diff, kept_memory_key);
    return diff.matches;
}

uint32_t diff_follow_branch(DiffTree from, DiffTree to, const uint32_t *matches, uint32_t branch,
                            uint32_t parent) {
    uint32_t size = from.items[branch].name ? 1 : from.items[branch].size;
    for (uint32_t i = branch; i < branch + size; i++) {
        uint32_t found = matches[i];
        if (found == NO_MATCH || found <= parent || found >= parent + to.items[parent].size)
            continue;
        while (to.items[found].parent != parent) found = to.items[found].parent;
        return found;
    }
    return NO_MATCH;
}
