/* Turns declarations into symbols, and gives variables their storage. */
#include "lang/compiler.h"
#include "tree/action.h"

static Names *name_space(Compiler *compiler, DeclarationKind kind) {
    if (kind == DECLARE_ENUM) return &compiler->enum_symbols;
    bool is_node = kind == DECLARE_ACTION || kind == DECLARE_EVENT || kind == DECLARE_TREE;
    return is_node ? &compiler->nodes : &compiler->values;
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
                       declaration_keyword(known->declaration->kind), site.line, file ? " of " : "",
                       file ? file : "");
        return;
    }
    Symbol *symbol = NEW(compiler->scratch, Symbol);
    *symbol = (Symbol){.declaration = declaration, .broken = declaration->broken};
    names_add(names, compiler->scratch, binding->name, symbol);
    PUSH_IN(compiler->scratch, compiler->symbols, symbol);
}

/* ---- Enums and tags ---- */

static void add_member(Compiler *compiler, Type *type, const Binding *binding) {
    if (names_find(&type->member_names, binding->name)) {
        compiler_error(compiler, binding->site, "%s already has a member '%s'", type->name,
                       binding->name);
        return;
    }
    const char **member = &type->members[type->member_count++];
    *member = compiler_keep(compiler, binding->name);
    names_add(&type->member_names, compiler->arena, *member, member);
    MemberOwners *owners = names_find(&compiler->members, *member);
    if (owners) {
        owners->rival = type;
        return;
    }
    owners = NEW(compiler->scratch, MemberOwners);
    owners->type = type;
    names_add(&compiler->members, compiler->scratch, *member, owners);
}

static void declare_enum(Compiler *compiler, Symbol *symbol) {
    const Bindings *members = &symbol->declaration->parameters;
    Type *type = NEW(compiler->arena, Type);
    *type = (Type){.kind = TYPE_ENUM,
                   .width = 1,
                   .name = compiler_keep(compiler, symbol->declaration->binding.name),
                   .members = NEW_ARRAY(compiler->arena, const char *, members->count)};
    PUSH_IN(compiler->arena, compiler->brain->enums, type);
    names_add(&compiler->enums, compiler->scratch, type->name, type);
    for (size_t i = 0; i < members->count; i++) add_member(compiler, type, &members->items[i]);
    symbol->type = type;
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

static bool check_constant(Compiler *compiler, const Term *term, const Type *type, const char *what,
                           Cell *out) {
    const Expr *value = check_as(compiler, NULL, term, type, what);
    if (!value || !require_constant(compiler, value, what)) return false;
    cells_copy(out, value->constant, type->width);
    return true;
}

static bool check_range(Compiler *compiler, const Binding *binding, Variable *variable) {
    const Term *either = binding->min ? binding->min : binding->max;
    if (!either) return true;
    if (!type_is_number(variable->type))
        return compiler_error(compiler, either->site,
                              "only an int or a float has a range, and this is %s",
                              compiler_a(compiler, variable->type));
    variable->has_min = binding->min != NULL;
    variable->has_max = binding->max != NULL;
    if (binding->min &&
        !check_constant(compiler, binding->min, variable->type, "this range", &variable->min))
        return false;
    if (binding->max &&
        !check_constant(compiler, binding->max, variable->type, "this range", &variable->max))
        return false;
    Cell end = binding->min ? variable->min : variable->max;
    if (!variable_admits(variable, end))
        return compiler_error(compiler, either->site,
                              "this range is empty: it starts above its end");
    /* The default is the valid value that is nearest to 0. */
    if (variable_admits(variable, variable->initial[0])) return true;
    bool is_negative =
        binding->max && (variable->type == &int_type ? variable->max.i < 0 : variable->max.f < 0);
    variable->initial[0] = is_negative ? variable->max : variable->min;
    return true;
}

Variable *check_variable(Compiler *compiler, const Binding *binding) {
    Variable *variable = NEW(compiler->arena, Variable);
    variable->name = compiler_keep(compiler, binding->name);
    variable->type = resolve_type(&compiler->types, binding->type);
    if (!variable->type) return NULL;
    if (!check_range(compiler, binding, variable) || !binding->initial) return variable;
    const char *what =
        scratch_format(compiler->scratch, "the initial value of '%s'", binding->name);
    if (check_constant(compiler, binding->initial, variable->type, what, variable->initial) &&
        !variable_admits(variable, variable->initial[0]))
        compiler_error(compiler, term_start(binding->initial), "%s is outside its range %s", what,
                       variable_range_text(variable, compiler->scratch));
    return variable;
}

static void add_key(Compiler *compiler, UpdateKey key) {
    UpdateKey *kept = NEW(compiler->arena, UpdateKey);
    *kept = key;
    names_add(&compiler->brain->update_keys, compiler->arena, key.name.as.text, kept);
}

static const Variable *store_variable(Compiler *compiler, Variable *variable, Role role) {
    thk_brain *brain = compiler->brain;
    variable->role = role;
    if (role == ROLE_GLOBAL || role == ROLE_SHARED) {
        variable->storage = STORAGE_WORLD;
        variable->offset = brain->global_cells;
        brain->global_cells += variable->type->width;
        PUSH_IN(compiler->arena, brain->globals, variable);
        names_add(&brain->global_names, compiler->arena, variable->name, variable);
        return variable;
    }
    if (role == ROLE_FIELD) {
        variable->storage = STORAGE_COLUMN;
        variable->offset = (uint32_t)brain->columns.count;
        PUSH_IN(compiler->arena, brain->columns, variable);
    } else {
        variable->storage = STORAGE_BLOCK;
        variable->offset = brain->var_cells;
        brain->var_cells += variable->type->width;
        PUSH_IN(compiler->arena, brain->vars, variable);
    }
    if (variable->name)
        add_key(compiler, (UpdateKey){KEY_VARIABLE, thk_string(variable->name), variable});
    return variable;
}

/* Without a name, it is the engine's own. */
static const Variable *built_in(Compiler *compiler, const char *name, const Type *type, Role role) {
    Variable *variable = NEW(compiler->arena, Variable);
    *variable = (Variable){.name = name, .type = type};
    return store_variable(compiler, variable, role);
}

/* In the order of brain.h. */
static void declare_built_ins(Compiler *compiler) {
    compiler->pos = built_in(compiler, "pos", &vec_type, ROLE_FIELD);
    compiler->boundary = built_in(compiler, "boundary", &polygon_type, ROLE_FIELD);
    built_in(compiler, NULL, &time_type, ROLE_FIELD);
    built_in(compiler, NULL, &time_type, ROLE_FIELD);
    built_in(compiler, NULL, &int_type, ROLE_VAR);
    static const char *const keys[] = {
        [KEY_ID] = "id", [KEY_TREE] = "tree", [KEY_THINK] = "think", [KEY_TAGS] = "tags"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_key(compiler, (UpdateKey){i, thk_string(keys[i]), NULL});
}

static bool declare_variable(Compiler *compiler, Symbol *symbol, Role role) {
    const Binding *binding = &symbol->declaration->binding;
    if ((role == ROLE_FIELD || role == ROLE_VAR) &&
        names_find(&compiler->brain->update_keys, binding->name))
        return compiler_error(compiler, binding->site,
                              "every entity already has '%s', so this needs another name",
                              binding->name);
    Variable *variable = check_variable(compiler, binding);
    if (variable) symbol->variable = store_variable(compiler, variable, role);
    return variable != NULL;
}

/* ---- What can be called ---- */

static bool check_parameter(Compiler *compiler, const Declaration *owner, const Binding *binding) {
    if (!binding->type && owner->kind != DECLARE_LET)
        return compiler_error(compiler, binding->site, "'%s' needs a type, as in '%s: float'",
                              binding->name, binding->name);
    if (binding->passing != PASS_VALUE && owner->kind != DECLARE_TREE)
        return compiler_error(compiler, binding->site,
                              "only a tree's parameter can be 'const', 'var' or 'live'");
    return true;
}

static bool declare_signature(Compiler *compiler, Symbol *symbol) {
    const Declaration *declaration = symbol->declaration;
    bool is_sound = resolve_signature(&compiler->types, declaration, &symbol->signature);
    for (size_t i = 0; i < declaration->parameters.count; i++)
        is_sound &= check_parameter(compiler, declaration, &declaration->parameters.items[i]);
    return is_sound;
}

static void declare_action(Compiler *compiler, Symbol *symbol) {
    const Signature *signature = &symbol->signature;
    thk_value *names = NEW_ARRAY(compiler->arena, thk_value, signature->count);
    for (size_t i = 0; i < signature->count; i++)
        names[i] = thk_string(signature->parameters[i].name);
    Action *action = NEW(compiler->arena, Action);
    *action = (Action){(uint32_t)compiler->brain->actions.count, (uint32_t)signature->count};
    PUSH_IN(compiler->arena, compiler->brain->actions,
            (thk_action){thk_string(signature->name), action->parameter_count, names});
    symbol->action = action;
}

/* Declarations come in any order, so each round settles what the next may name. */
static void declare(Compiler *compiler, Symbol *symbol, int round) {
    DeclarationKind kind = symbol->declaration->kind;
    if (round == 0 && kind == DECLARE_ENUM) declare_enum(compiler, symbol);
    if (round == 0 && kind == DECLARE_TAG) declare_tag(compiler, symbol);
    if (symbol->broken) return;
    if (round == 1 && (kind == DECLARE_LET || name_space(compiler, kind) == &compiler->nodes))
        symbol->broken = !declare_signature(compiler, symbol);
    if (round != 2) return;
    switch (kind) {
    case DECLARE_FIELD: symbol->broken = !declare_variable(compiler, symbol, ROLE_FIELD); break;
    case DECLARE_GLOBAL: symbol->broken = !declare_variable(compiler, symbol, ROLE_GLOBAL); break;
    case DECLARE_VAR: symbol->broken = !declare_variable(compiler, symbol, ROLE_VAR); break;
    case DECLARE_SHARED: symbol->broken = !declare_variable(compiler, symbol, ROLE_SHARED); break;
    case DECLARE_ACTION:
    case DECLARE_EVENT: declare_action(compiler, symbol); break;
    default: break;
    }
}

void declare_all(Compiler *compiler, const Declarations *declarations) {
    declare_built_ins(compiler);
    for (size_t i = 0; i < declarations->count; i++) add_symbol(compiler, &declarations->items[i]);
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < compiler->symbols.count && !compiler->report->stopped; i++)
            declare(compiler, compiler->symbols.items[i], round);
    }
    thk_brain *brain = compiler->brain;
    brain->first_tag_column = (uint32_t)brain->columns.count;
    for (size_t i = 0; i < tags_word_count(brain); i++)
        built_in(compiler, NULL, &int_type, ROLE_FIELD);
}
