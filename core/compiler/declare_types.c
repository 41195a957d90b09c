/* Declares enums, records and tables.
 *
 * A default or a cell may use any other that does not use it in turn. So each is computed when it
 * is first needed. A symbol's `progress` has a row for the defaults, and then one for each row of a
 * table. */
#include "compiler/compiler.h"
#include "program/expr_form.h"
#include "value/collection.h"

typedef enum { NOT_BEGUN, UNDER_WAY, DONE, FAILED } Progress;

static Symbol *symbol_of(const Compiler *compiler, const Type *type) {
    return names_find(&compiler->brain->declared.type_symbols, type->name);
}

static const char *field_noun(const Type *type) {
    return type->kind == TYPE_RECORD ? "member" : "column";
}

static size_t most_terms(const Compiler *compiler) {
    return registry_size_limit(compiler->registry, MAX_BRAIN_TERMS);
}

static bool too_many_cells(Compiler *compiler, Site site) {
    return compiler_over_limit(compiler, site, (int)most_terms(compiler),
                               "operators, operands and cells of tables");
}

/* ---- Names ---- */

static void add_member(Compiler *compiler, const Symbol *symbol, const Binding *binding) {
    SymbolTable *declared = &compiler->brain->declared;
    Type *type = symbol->type;
    const char **member = &type->members[type->member_count++];
    *member = compiler_keep(compiler, binding->name);
    if (names_find(&type->member_names, *member)) {
        compiler_error(compiler, binding->site, "%s already has a %s '%s'", type->name,
                       symbol->declaration->is_table ? "row" : "member", *member);
        return;
    }
    names_add(&type->member_names, compiler->arena, *member, member);
    if (!names_find(&declared->all_members, *member))
        names_add(&declared->all_members, compiler->scratch, *member, member);
    const char *module = symbol->declaration->section->module;
    const char *name =
        module ? scratch_format(compiler->scratch, "%s.%s", module, *member) : *member;
    MemberOwners *owners = names_find(&declared->members, name);
    if (owners) {
        owners->other_type = type;
        return;
    }
    owners = NEW(compiler->scratch, MemberOwners);
    *owners = (MemberOwners){type, NULL, type->member_count - 1};
    names_add(&declared->members, compiler->scratch, name, owners);
}

void declare_type(Compiler *compiler, Symbol *symbol) {
    const Declaration *declaration = symbol->declaration;
    const Bindings *members = &declaration->parameters;
    bool is_record = declaration->kind == DECLARE_RECORD;
    Type *type = symbol->type = NEW(compiler->arena, Type);
    *type = (Type){is_record ? TYPE_RECORD : TYPE_ENUM, 1, is_record,
                   .name = compiler_keep(compiler, declaration->binding.name),
                   .members = NEW_ARRAY(compiler->arena, const char *, members->count)};
    PUSH_IN(compiler->arena, compiler->brain->types, type);
    names_add(&compiler->brain->declared.types, compiler->scratch, type->name, type);
    Object *all = list_temporary(compiler->arena, type, members->count);
    all->references = OBJECT_CONSTANT;
    type->all_members = all;
    for (size_t i = 0; i < members->count; i++) {
        add_member(compiler, symbol, &members->items[i]);
        all->cells[i].bits = i;
    }
}

/* ---- Fields ---- */

static void require_fields(Compiler *compiler, const Type *type, Site site);

static const Type *check_field_type(Compiler *compiler, const Type *owner, const Binding *binding) {
    const Term *bound = binding->min ? binding->min : binding->max;
    const Type *type = resolve_type(&compiler->types, binding->type), *innermost = type;
    if (names_find(&owner->field_names, binding->name))
        compiler_error(compiler, binding->site, "%s already has a %s '%s'", owner->name,
                       field_noun(owner), binding->name);
    else if (bound && owner->kind == TYPE_RECORD)
        compiler_error(compiler, bound->site, "a record's member has no range");
    else if (type && type->kind == TYPE_QUEUE)
        compiler_error(compiler, binding->type->site, "a queue is declared with 'shared'");
    else if (type) {
        while (innermost->element) innermost = innermost->element;
        if (innermost->kind != TYPE_RECORD) return type;
        require_fields(compiler, innermost, binding->type->site);
        return innermost->levels && !symbol_of(compiler, innermost)->broken ? type : NULL;
    }
    return NULL;
}

static bool lay_out_record(Compiler *compiler, Type *type, Site site) {
    InnerObject *inner = NEW_ARRAY(compiler->arena, InnerObject, type->field_count);
    type->inner = inner;
    unsigned levels = 0;
    for (TypeField *field = type->fields; field < type->fields + type->field_count; field++) {
        field->offset = type->record_cells;
        type->record_cells += field->type->width;
        type->default_size += field->type->width + field->type->default_size;
        type->has_entities |= type_holds_entities(field->type);
        if (field->type->is_object)
            inner[type->inner_count++] = (InnerObject){field->offset, field->type};
        if (type_levels(field->type) > levels) levels = type_levels(field->type);
    }
    type->levels = (uint8_t)(levels + 1);
    if (type->levels > MAX_TYPE_LEVELS)
        return compiler_error(compiler, site, "a type has at most %d levels", MAX_TYPE_LEVELS);
    return type->default_size <= MAX_RECORD_CELLS ||
           compiler_error(compiler, site,
                          "a record has at most %d numbers, with those of the records inside it",
                          MAX_RECORD_CELLS);
}

/* A broken type gets no fields. */
void declare_type_fields(Compiler *compiler, Symbol *symbol) {
    const Declaration *declaration = symbol->declaration;
    const Bindings *bindings = &declaration->fields;
    Type *type = symbol->type;
    if (symbol->progress) return;
    size_t values = bindings->count * (1 + type->member_count);
    if ((compiler->terms += values) > most_terms(compiler)) {
        too_many_cells(compiler, declaration->binding.site);
        return;
    }
    symbol->progress = NEW_ARRAY(compiler->scratch, uint8_t, values + 1);
    TypeField *fields = type->fields = NEW_ARRAY(compiler->arena, TypeField, bindings->count);
    Names former_names = {0};
    for (size_t i = 0; i < bindings->count && !declaration->broken; i++) {
        const Binding *binding = &bindings->items[i];
        fields[i] = (TypeField){compiler_keep(compiler, binding->name),
                                check_field_type(compiler, type, binding)};
        symbol->broken |= !fields[i].type;
        if (!fields[i].type) continue;
        fields[i].column =
            NEW_ARRAY(compiler->arena, Cell, (size_t)type->member_count * fields[i].type->width);
        names_add(&type->field_names, compiler->arena, fields[i].name, &fields[i]);
        former_name_check(compiler, &former_names, binding);
        if (binding->former_name && !names_find(&type->former_fields, binding->former_name))
            names_add(&type->former_fields, compiler->arena, binding->former_name, &fields[i]);
    }
    type->field_count = symbol->broken ? 0 : (uint32_t)bindings->count;
    if (type->kind == TYPE_RECORD && !lay_out_record(compiler, type, declaration->binding.site))
        symbol->broken = true;
    if (!symbol->broken) return;
    *type = (Type){type->kind,
                   1,
                   type->is_object,
                   .name = type->name,
                   .member_count = type->member_count,
                   .members = type->members,
                   .member_names = type->member_names,
                   .all_members = type->all_members,
                   .levels = 1};
}

static void require_fields(Compiler *compiler, const Type *type, Site site) {
    Symbol *symbol = symbol_of(compiler, type);
    if (symbol->progress && !type->levels)
        compiler_error(compiler, site, "%s would contain itself", type->name);
    if (symbol->progress) return;
    if (compiler->term_depth++ < MAX_TYPE_LEVELS) declare_type_fields(compiler, symbol);
    else compiler_error(compiler, site, "a type has at most %d levels", MAX_TYPE_LEVELS);
    compiler->term_depth--;
}

void report_unknown_field(Compiler *compiler, const Type *type, const char *name, Site site) {
    if (symbol_of(compiler, type)->broken) return;
    Guess guess = {.wanted = name};
    names_offer(&type->field_names, &guess);
    compiler_error(compiler, site, "%s has no %s '%s'%s", type->name, field_noun(type), name,
                   guess_suffix(&guess, compiler->scratch));
}

const Term **match_fields(Compiler *compiler, const Symbol *symbol,
                          const SyntaxArguments *arguments, const char *owner, Site site) {
    const Type *type = symbol->type;
    const Term **terms = NEW_ARRAY(compiler->scratch, const Term *, type->field_count);
    for (size_t i = 0; i < arguments->count; i++) {
        const Argument *argument = &arguments->items[i];
        const TypeField *field = argument->name ? names_find(&type->field_names, argument->name)
                                 : i < type->field_count ? &type->fields[i]
                                                         : NULL;
        if (field && !terms[field - type->fields]) {
            terms[field - type->fields] = argument->value;
            continue;
        }
        if (field) compiler_error(compiler, argument->site, "'%s' is given twice", field->name);
        else if (argument->name)
            report_unknown_field(compiler, type, argument->name, argument->site);
        else
            compiler_error(compiler, argument->site, "%s has only %u %s%s", type->name,
                           type->field_count, field_noun(type), type->field_count == 1 ? "" : "s");
        return NULL;
    }
    for (size_t i = 0; i < type->field_count; i++) {
        if (terms[i] || symbol->declaration->fields.items[i].initial) continue;
        compiler_error(compiler, site, "'%s' needs a value for '%s', which has no default", owner,
                       type->fields[i].name);
        return NULL;
    }
    return terms;
}

/* ---- Values ---- */

/* Returns whether the value must be computed now. */
static bool begin(Compiler *compiler, uint8_t *progress, const TypeField *field, Site site) {
    if (*progress == UNDER_WAY)
        compiler_error(compiler, site, "this '%s' is defined in terms of itself", field->name);
    if (*progress != NOT_BEGUN) return false;
    *progress = UNDER_WAY;
    return true;
}

/* Only a column has a range. */
static bool check_in_range(Compiler *compiler, const Binding *binding, Cell value, Site site) {
    if (!binding->min && !binding->max) return true;
    Binding range = *binding;
    range.initial = NULL;
    const Variable *variable = check_variable(compiler, &range, ROLE_GLOBAL);
    if (!variable) return false;
    bool is_inside = variable->type->key ? map_is_within_range(variable, value.object)
                                         : variable_in_range(variable, value);
    return is_inside ||
           compiler_error(compiler, site, "this '%s' is outside its range %s", binding->name,
                          variable_range_text(variable, compiler->scratch));
}

/* Adds a written cell, or the default, to its column's hash. Many cells may name one large
 * constant, so its size counts against the brain's limit. */
static bool hash_cell(Compiler *compiler, TypeField *field, size_t row, const Expr *cell,
                      Site site) {
    enum { NUMBERS_PER_TERM = 16 };
    if (field->type->is_object)
        compiler->terms += object_deep_size(field->type, cell->constant->object, FUEL_PER_THINK) /
                           NUMBERS_PER_TERM;
    if (compiler->terms > most_terms(compiler)) return too_many_cells(compiler, site);
    field->column_hash += expr_content_hash(compiler->brain, row, cell);
    return true;
}

bool require_default(Compiler *compiler, const Type *type, size_t index, Site site) {
    const Symbol *symbol = symbol_of(compiler, type);
    const Binding *binding = &symbol->declaration->fields.items[index];
    TypeField *field = &type->fields[index];
    uint8_t *progress = &symbol->progress[index];
    if (!binding->initial) return true;
    if (!begin(compiler, progress, field, site)) return *progress == DONE;
    const char *what = scratch_format(compiler->scratch, "the default of '%s'", field->name);
    site = term_start(binding->initial);
    bool is_sound = check_constant(compiler, binding->initial, field->type, what, field->initial) &&
                    check_in_range(compiler, binding, *field->initial, site);
    if (is_sound && type->kind == TYPE_RECORD && field->type->is_object) {
        size_t size = object_deep_size(field->type, field->initial->object, MAX_RECORD_CELLS);
        symbol->type->default_size += (uint32_t)size;
        is_sound = size <= MAX_RECORD_CELLS ||
                   compiler_error(compiler, site, "%s has over %d numbers", what, MAX_RECORD_CELLS);
    }
    Expr value = {.kind = EXPR_CONSTANT, .type = field->type};
    cells_copy(value.constant, field->initial, field->type->width);
    if (is_sound) is_sound = hash_cell(compiler, field, SIZE_MAX, &value, site);
    *progress = is_sound ? DONE : FAILED;
    return is_sound;
}

static const Term **match_row(Compiler *compiler, const Symbol *table, size_t row) {
    const Binding *name = &table->declaration->parameters.items[row];
    return match_fields(compiler, table, &table->declaration->rows.items[row], name->name,
                        name->site);
}

/* `terms` is the result of match_row, or NULL if that has not been called. */
static bool compute_cell(Compiler *compiler, const Symbol *table, size_t row, size_t index,
                         const Term **terms, Site site) {
    TypeField *field = &table->type->fields[index];
    uint8_t *progress = &table->progress[(1 + row) * table->type->field_count + index];
    if (!begin(compiler, progress, field, site)) return *progress == DONE;
    if (!terms) terms = match_row(compiler, table, row);
    Expr cell = {.kind = EXPR_CONSTANT, .type = field->type};
    bool is_sound = terms != NULL;
    if (terms && terms[index]) {
        const char *what = scratch_format(compiler->scratch, "the column '%s'", field->name);
        is_sound = check_constant(compiler, terms[index], field->type, what, cell.constant) &&
                   check_in_range(compiler, &table->declaration->fields.items[index],
                                  *cell.constant, term_start(terms[index]));
    } else if (terms) {
        is_sound = require_default(compiler, table->type, index, site);
        cells_copy(cell.constant, field->initial, field->type->width);
    }
    cells_copy(&field->column[row * field->type->width], cell.constant, field->type->width);
    if (is_sound && terms[index])
        is_sound = hash_cell(compiler, field, row, &cell, term_start(terms[index]));
    *progress = is_sound ? DONE : FAILED;
    return is_sound;
}

bool require_cell(Compiler *compiler, const Type *table, size_t row, size_t field, Site site) {
    return compute_cell(compiler, symbol_of(compiler, table), row, field, NULL, site);
}

void declare_type_values(Compiler *compiler, Symbol *symbol) {
    const Type *type = symbol->type;
    Site site = symbol->declaration->binding.site;
    for (size_t i = 0; i < type->field_count; i++) require_default(compiler, type, i, site);
    for (size_t row = 0; type->field_count && row < type->member_count; row++) {
        const Term **terms = match_row(compiler, symbol, row);
        for (size_t i = 0; terms && i < type->field_count; i++)
            compute_cell(compiler, symbol, row, i, terms, site);
    }
}
