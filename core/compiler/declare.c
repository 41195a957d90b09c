/* Turns declarations into symbols, and gives variables their storage. */
#include "compiler/compiler.h"
#include "compiler/planning.h"
#include "program/action_model.h"
#include "state/world.h"

static Names *name_space(Compiler *compiler, DeclarationKind kind) {
    SymbolTable *declared = &compiler->brain->declared;
    Names *spaces[] = {[NAME_SPACE_VALUES] = &declared->values,
                       [NAME_SPACE_NODES] = &declared->nodes,
                       [NAME_SPACE_TYPES] = &declared->type_symbols};
    return spaces[name_space_of(kind)];
}

static void add_symbol(Compiler *compiler, const Declaration *declaration) {
    const Binding *binding = &declaration->binding;
    Names *names = name_space(compiler, declaration->kind);
    const Symbol *known = names_find(names, binding->name);
    if (known) {
        Site site = known->declaration->binding.site;
        const char *file =
            site.source == binding->site.source ? NULL : compiler->brain->file_names[site.source];
        compiler_error(compiler, binding->site,
                       "'%s' is already declared, with '%s' on line %u%s%s", binding->name,
                       declaration_keyword(known->declaration), site.line, file ? " of " : "",
                       file ? file : "");
        return;
    }
    compiler->has_travel |= declaration->is_travel;
    Symbol *symbol = NEW(compiler->scratch, Symbol);
    *symbol = (Symbol){.declaration = declaration, .broken = declaration->broken};
    names_add(names, compiler->scratch, binding->name, symbol);
    PUSH_IN(compiler->scratch, compiler->brain->declared.symbols, symbol);
}

static int by_name(const void *left, const void *right) {
    const Symbol *const *a = left, *const *b = right;
    return strcmp((*a)->declaration->binding.name, (*b)->declaration->binding.name);
}

Symbols symbols_by_name(Compiler *compiler, DeclarationKind kind) {
    Symbols symbols = {0};
    for (size_t i = 0; i < compiler->brain->declared.symbols.count; i++) {
        if (compiler->brain->declared.symbols.items[i]->declaration->kind == kind)
            PUSH_IN(compiler->scratch, symbols, compiler->brain->declared.symbols.items[i]);
    }
    if (symbols.count) qsort(symbols.items, symbols.count, sizeof *symbols.items, by_name);
    return symbols;
}

/* ---- Modules and tags ---- */

static void declare_module(Compiler *compiler, const Declaration *declaration) {
    Names *modules = &compiler->brain->declared.modules;
    const char *name = declaration->binding.name;
    if (strchr(name, '.'))
        compiler_error(compiler, declaration->binding.site, "a module's name has no dot");
    if (!names_find(modules, name))
        names_add(modules, compiler->scratch, name, (void *)declaration);
}

static void check_use(Compiler *compiler, const Binding *module) {
    const Names *modules = &compiler->brain->declared.modules;
    if (names_find(modules, module->name) || strcmp(module->name, ROOT_MODULE) == 0) return;
    Guess guess = {.wanted = module->name};
    names_offer(modules, &guess);
    compiler_error(compiler, module->site, "no file of this brain has 'module %s'%s", module->name,
                   guess_suffix(&guess, compiler->scratch));
}

static void declare_tag(Compiler *compiler, Symbol *symbol) {
    thk_brain *brain = compiler->brain;
    const char *name = compiler_keep(compiler, symbol->declaration->binding.name);
    uint32_t *index = NEW(compiler->arena, uint32_t);
    *index = symbol->tag = (uint32_t)brain->tags.count;
    PUSH_IN(compiler->arena, brain->tags, name);
    names_add(&brain->tag_names, compiler->arena, name, index);
}

/* ---- Variables ---- */

static bool check_range(Compiler *compiler, const Binding *binding, Variable *variable) {
    const Term *either = binding->min ? binding->min : binding->max;
    if (!either) return true;
    const Type *type = variable_number_type(variable);
    if (!type_is_number(type))
        return compiler_error(compiler, either->site,
                              "only an int, a float or a map of them has a range, and this is %s",
                              compiler_type_phrase(compiler, variable->type));
    variable->has_min = binding->min != NULL;
    variable->has_max = binding->max != NULL;
    if (binding->min && !check_constant(compiler, binding->min, type, "this range", &variable->min))
        return false;
    if (binding->max && !check_constant(compiler, binding->max, type, "this range", &variable->max))
        return false;
    Cell end = binding->min ? variable->min : variable->max;
    if (!variable_in_range(variable, end))
        return compiler_error(compiler, either->site,
                              "this range is empty: it starts above its end");
    /* The default is the valid value that is nearest to 0. */
    if (type != variable->type || variable_in_range(variable, variable->initial[0])) return true;
    bool is_negative =
        binding->max && (variable->type == &int_type ? variable->max.i < 0 : variable->max.f < 0);
    variable->initial[0] = is_negative ? variable->max : variable->min;
    return true;
}

Variable *check_variable(Compiler *compiler, const Binding *binding, Role role) {
    Variable *variable = NEW(compiler->arena, Variable);
    variable->role = role;
    variable->name = compiler_keep(compiler, binding->name);
    variable->former_name = compiler_keep(compiler, binding->former_name);
    TypeContext types =
        context_allowing_heatmap(&compiler->types, binding->type, role == ROLE_GLOBAL);
    variable->type = resolve_type(&types, binding->type);
    if (!variable->type) return NULL;
    if (variable->type->kind == TYPE_QUEUE && role != ROLE_SHARED) {
        compiler_error(compiler, binding->type->site, "a queue is declared with 'shared'");
        return NULL;
    }
    if (!check_range(compiler, binding, variable) || !binding->initial) return variable;
    const char *what =
        scratch_format(compiler->scratch, "the initial value of '%s'", binding->name);
    if (check_constant(compiler, binding->initial, variable->type, what, variable->initial) &&
        !variable_in_range(variable, variable->initial[0]))
        compiler_error(compiler, term_start(binding->initial), "%s is outside its range %s", what,
                       variable_range_text(variable, compiler->scratch));
    return variable;
}

static void add_key(Compiler *compiler, UpdateKey key) {
    UpdateKey *kept = NEW(compiler->arena, UpdateKey);
    *kept = key;
    names_add(&compiler->brain->update_keys, compiler->arena, key.name.as.text, kept);
}

static Variable *store_variable(Compiler *compiler, Variable *variable, Role role) {
    thk_brain *brain = compiler->brain;
    variable->role = role;
    if (variable->name) variable->key = variable->name;
    if (role == ROLE_GLOBAL || role == ROLE_SHARED) {
        variable->storage = STORAGE_WORLD;
        variable->offset = brain->global_cells;
        brain->global_cells += variable->type->width;
        PUSH_IN(compiler->arena, brain->globals, variable);
        names_add(&brain->global_names, compiler->arena, variable->name, variable);
        return variable;
    }
    variable->number = brain->numbered_count++;
    if (role == ROLE_FIELD) {
        variable->storage = STORAGE_COLUMN;
        variable->offset = (uint32_t)brain->columns.count;
        PUSH_IN(compiler->arena, brain->columns, variable);
    } else {
        variable->storage = STORAGE_BLOCK;
        variable->is_brain_var = true;
        variable->offset = (uint32_t)brain->vars.count;
        PUSH_IN(compiler->arena, brain->vars, variable);
    }
    if (variable->name)
        add_key(compiler, (UpdateKey){KEY_VARIABLE, thk_string(variable->name), variable});
    return variable;
}

Variable *declare_built_in(Compiler *compiler, const char *name, const Type *type, Role role) {
    Variable *variable = NEW(compiler->arena, Variable);
    *variable = (Variable){.name = name && name[0] != '.' ? name : NULL, .key = name, .type = type};
    return store_variable(compiler, variable, role);
}

const Pool *declare_pool(Compiler *compiler, const Variable *field, bool is_amount) {
    thk_brain *brain = compiler->brain;
    for (size_t i = 0; i < brain->pools.count; i++) {
        if (brain->pools.items[i]->field == field && brain->pools.items[i]->is_amount == is_amount)
            return brain->pools.items[i];
    }
    if (compiler->is_for_goal) return NULL;
    Pool *pool = NEW(compiler->arena, Pool);
    const char *what = field       ? scratch_format(compiler->scratch, "of %s", field->name)
                       : is_amount ? "of a number"
                                   : "whole";
    *pool =
        (Pool){field, is_amount,
               declare_built_in(compiler, scratch_format(compiler->arena, ".agents hold %s", what),
                                &int_type, ROLE_FIELD),
               NULL};
    pool->by_game = declare_built_in(
        compiler, scratch_format(compiler->arena, ".game holds %s", what), &int_type, ROLE_FIELD);
    PUSH_IN(compiler->arena, brain->pools, pool);
    return pool;
}

/* In the order of brain.h. */
static void declare_built_ins(Compiler *compiler) {
    declare_built_in(compiler, "pos", &vec_type, ROLE_FIELD);
    declare_built_in(compiler, "boundary", &polygon_type, ROLE_FIELD);
    declare_built_in(compiler, ".think", &time_type, ROLE_FIELD);
    declare_built_in(compiler, ".next think", &time_type, ROLE_FIELD);
    declare_built_in(compiler, ".evictions", &int_type, ROLE_FIELD);
    declare_built_in(compiler, NULL, &polygon_type, ROLE_FIELD);
    declare_pool(compiler, NULL, false);
    declare_built_in(compiler, ".draws", &int_type, ROLE_VAR);
    static const char *const keys[] = {[KEY_ID] = "id",
                                       [KEY_TREE] = "tree",
                                       [KEY_THINK] = "think",
                                       [KEY_TAGS] = "tags",
                                       [KEY_RANGES] = "ranges"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_key(compiler, (UpdateKey){i, thk_string(keys[i]), NULL});
}

static bool declare_variable(Compiler *compiler, Symbol *symbol, Role role) {
    const Binding *binding = &symbol->declaration->binding;
    const char *name = declaration_short_name(symbol->declaration);
    const UpdateKey *key =
        role == ROLE_GLOBAL ? NULL : names_find(&compiler->brain->update_keys, name);
    if (key && (!key->variable || key->variable->number <= COLUMN_BOUNDARY))
        return compiler_error(compiler, binding->site,
                              "every entity already has '%s', so this needs another name", name);
    Variable *variable = check_variable(compiler, binding, role);
    if (!variable) return false;
    symbol->variable = store_variable(compiler, variable, role);
    if (role != ROLE_SHARED) return true;
    Variable *column = memcpy(NEW(compiler->arena, Variable), variable, sizeof *variable);
    store_variable(compiler, column, ROLE_FIELD)->role = ROLE_SHARED;
    symbol->on_entity = column;
    return true;
}

/* Declarations come in any order, so each round settles what the next may name. */
typedef enum {
    ROUND_NAMES,
    ROUND_FIELDS,
    ROUND_SIGNATURES,
    ROUND_CONSTANTS,
    ROUND_VARIABLES,
    ROUND_ACTIONS,
    ROUND_COUNT
} Round;

static void declare(Compiler *compiler, Symbol *symbol, Round round) {
    DeclarationKind kind = symbol->declaration->kind;
    bool is_type = name_space_of(kind) == NAME_SPACE_TYPES;
    if (round == ROUND_NAMES && is_type) declare_type(compiler, symbol);
    if (round == ROUND_FIELDS && is_type) declare_type_fields(compiler, symbol);
    if (round == ROUND_CONSTANTS && is_type) declare_type_values(compiler, symbol);
    if (round == ROUND_NAMES && kind == DECLARE_TAG) declare_tag(compiler, symbol);
    if (symbol->broken) return;
    if (round == ROUND_SIGNATURES &&
        (kind == DECLARE_LET || kind == DECLARE_SIGNAL ||
         name_space(compiler, kind) == &compiler->brain->declared.nodes))
        symbol->broken = !declare_signature(compiler, symbol);
    if (round == ROUND_ACTIONS && (kind == DECLARE_ACTION || kind == DECLARE_EVENT))
        symbol->broken = !declare_action(compiler, symbol);
    if (round != ROUND_VARIABLES) return;
    switch (kind) {
    case DECLARE_FIELD: symbol->broken = !declare_variable(compiler, symbol, ROLE_FIELD); break;
    case DECLARE_GLOBAL: symbol->broken = !declare_variable(compiler, symbol, ROLE_GLOBAL); break;
    case DECLARE_VAR: symbol->broken = !declare_variable(compiler, symbol, ROLE_VAR); break;
    case DECLARE_SHARED: symbol->broken = !declare_variable(compiler, symbol, ROLE_SHARED); break;
    case DECLARE_SIGNAL: symbol->broken = !declare_signal(compiler, symbol); break;
    default: break;
    }
}

void declare_all(Compiler *compiler, const Declarations *declarations) {
    declare_built_ins(compiler);
    for (size_t i = 0; i < declarations->count; i++) {
        const Declaration *declaration = &declarations->items[i];
        if (declaration->kind == DECLARE_MODULE) declare_module(compiler, declaration);
        else if (declaration->kind != DECLARE_USE) add_symbol(compiler, declaration);
    }
    for (size_t i = 0; i < declarations->count; i++) {
        if (declarations->items[i].kind == DECLARE_USE)
            check_use(compiler, &declarations->items[i].binding);
    }
    for (Round round = ROUND_NAMES; round < ROUND_COUNT; round++) {
        if (round == ROUND_ACTIONS) check_roles(compiler);
        for (size_t i = 0;
             i < compiler->brain->declared.symbols.count && !compiler->report->stopped; i++)
            declare(compiler, compiler->brain->declared.symbols.items[i], round);
    }
    thk_brain *brain = compiler->brain;
    /* This key comes last, so that a brain's own variable of that name wins. */
    if (!names_find(&brain->update_keys, KEPT_MEMORY_KEY))
        add_key(compiler, (UpdateKey){KEY_KEPT_MEMORY, thk_string(KEPT_MEMORY_KEY), NULL});
    brain->first_tag_column = (uint32_t)brain->columns.count;
    for (size_t i = 0; i < tags_word_count(brain); i++)
        declare_built_in(compiler, NULL, &int_type, ROLE_FIELD);
}
