#include <containers/names.h>

/* Only names_add allocates, and it has an `arena`. */
#define uthash_malloc(size) scratch_take(arena, size)
#define uthash_free(memory, size) ((void)0)
#include <uthash.h>

/* Most searches of the compiler find nothing, and each walks a whole chain. So chains stay short.
 */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

struct NameEntry {
    void *value;
    UT_hash_handle hh;
};

void names_add(Names *names, Arena *arena, const char *name, void *value) {
    struct NameEntry *entry = NEW(arena, struct NameEntry);
    entry->value = value;
    size_t size = strlen(name);
    HASH_ADD_KEYPTR(hh, names->entries, name, size, entry);
}

static struct NameEntry *find_entry(const Names *names, const char *name, size_t size) {
    struct NameEntry *entry = NULL;
    if (size) HASH_FIND(hh, names->entries, name, size, entry);
    return entry;
}

void names_put(Names *names, Arena *arena, const char *name, void *value) {
    struct NameEntry *entry = find_entry(names, name, strlen(name));
    if (entry) entry->value = value;
    else names_add(names, arena, name, value);
}

void *names_find_sized(const Names *names, const char *name, size_t size) {
    const struct NameEntry *entry = find_entry(names, name, size);
    return entry ? entry->value : NULL;
}

void names_visit(const Names *names, void (*visit)(void *context, const char *name),
                 void *context) {
    for (const struct NameEntry *entry = names->entries; entry; entry = entry->hh.next)
        visit(context, entry->hh.key);
}

static void offer(void *guess, const char *name) { guess_offer(guess, name); }

void names_offer(const Names *names, Guess *guess) { names_visit(names, offer, guess); }
