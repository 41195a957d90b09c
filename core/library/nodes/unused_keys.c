#include "library/nodes/unused_keys.h"

#include "base/limits.h"
#include "value/collection.h"

/* Advice reads all keys, so only the first warnings get it. */
enum { MOST_ADVISED = 100 };

/* The keys of one type that cooldowns have. */
typedef struct {
    const Type *type;
    Names constants;
    bool has_any; /* some key is computed while the agent runs */
} KeySet;

typedef struct KeyUses {
    Names by_type_name; /* of KeySet */
    VECTOR(const KeySet *) sets;
    VECTOR(const Expr *) asked; /* the constant keys of `ready` */
} KeyUses;

static KeyUses *key_uses(Compiler *compiler) {
    if (!compiler->key_uses) compiler->key_uses = NEW(compiler->scratch, KeyUses);
    return compiler->key_uses;
}

static const char *constant_text(Compiler *compiler, const Expr *key) {
    if (key->type->kind == TYPE_ENUM) return key->type->members[key->constant->i];
    const Object *text = key->constant->object;
    return text_printable(compiler->scratch, string_bytes(text), object_count(text),
                          MAX_NAME_BYTES);
}

void unused_keys_note_cooldown(Compiler *compiler, const Expr *key) {
    /* A tree that is checked on its own has unknown arguments. Its uses give the real keys. */
    if (compiler->is_for_goal || expr_has_unknown(key)) return;
    KeyUses *uses = key_uses(compiler);
    KeySet *set = names_find(&uses->by_type_name, key->type->name);
    if (!set) {
        set = NEW(compiler->scratch, KeySet);
        set->type = key->type;
        names_add(&uses->by_type_name, compiler->scratch, key->type->name, set);
        PUSH_IN(compiler->scratch, uses->sets, set);
    }
    if (key->kind != EXPR_CONSTANT) set->has_any = true;
    else names_put(&set->constants, compiler->scratch, constant_text(compiler, key), set);
}

void unused_keys_note_ready(Compiler *compiler, const Expr *key) {
    if (compiler->is_for_goal || key->kind != EXPR_CONSTANT) return;
    KeyUses *uses = key_uses(compiler);
    PUSH_IN(compiler->scratch, uses->asked, key);
}

static bool can_have(const KeySet *set, const char *text) {
    if (!set->has_any) return names_find(&set->constants, text) != NULL;
    return set->type->kind != TYPE_ENUM || names_find(&set->type->member_names, text);
}

/* The key as it is written in source. */
static const char *written(Compiler *compiler, const Type *type, const char *text) {
    return type->kind == TYPE_ENUM ? scratch_format(compiler->scratch, "%s.%s", type->name, text)
                                   : scratch_format(compiler->scratch, "\"%s\"", text);
}

/* Looks for the same word among the keys of other types, and then for a similar key in `own`, which
 * may be NULL. */
static const char *advise(Compiler *compiler, const KeySet *own, const char *text) {
    const KeyUses *uses = compiler->key_uses;
    for (size_t i = 0; i < uses->sets.count; i++) {
        const KeySet *set = uses->sets.items[i];
        bool is_any_string = set->has_any && set->type->kind != TYPE_ENUM;
        if (!is_any_string && can_have(set, text))
            return scratch_format(compiler->scratch,
                                  "; keys of different types differ, so write %s",
                                  written(compiler, set->type, text));
    }
    Guess guess = {.wanted = text};
    if (own) names_offer(&own->constants, &guess);
    return guess_suffix(&guess, compiler->scratch);
}

void unused_keys_report(Compiler *compiler) {
    const KeyUses *uses = compiler->key_uses;
    for (size_t i = 0, warnings = 0; uses && i < uses->asked.count; i++) {
        const Expr *key = uses->asked.items[i];
        const char *text = constant_text(compiler, key);
        const KeySet *set = names_find(&uses->by_type_name, key->type->name);
        if (set && can_have(set, text)) continue;
        report_warning(compiler->report, key->site,
                       "no cooldown has the key %s, so it is always ready%s",
                       written(compiler, key->type, text),
                       warnings++ < MOST_ADVISED ? advise(compiler, set, text) : "");
    }
}
