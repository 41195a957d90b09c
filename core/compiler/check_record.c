/* Checks the expressions that make a record or a map, and those that read a record or a table. */
#include "compiler/compiler.h"
#include "program/function.h"

static Expr *new_call(Compiler *compiler, Opcode opcode, const Type *type, Site site,
                      size_t count) {
    Expr *expr = expr_new(compiler, EXPR_CALL, type, site, count);
    expr->function = compiler->registry->by_opcode[opcode]->entry;
    return expr;
}

const Expr *check_new_record(Compiler *compiler, const Scope *scope, const Symbol *record,
                             const Term *term) {
    const Type *type = record->type;
    if (record->broken) return NULL;
    if (!compiler->is_for_goal) record->type->is_used = true;
    const Term **terms = match_fields(compiler, record, &term->arguments, term->name, term->site);
    if (!terms) return NULL;
    Expr *expr = new_call(compiler, OP_MAKE_RECORD, type, term->site, type->field_count);
    compiler->terms += type->field_count;
    for (size_t i = 0; i < type->field_count; i++) {
        const TypeField *field = &type->fields[i];
        /* This record may be compared with one that has every default. */
        if (!require_default(compiler, type, i, term->site)) continue;
        if (terms[i])
            expr->operands[i] = check_as(compiler, scope, terms[i], field->type,
                                         scratch_format(compiler->scratch, "'%s'", field->name));
        else expr->operands[i] = expr_constant(compiler, field->type, field->initial, term->site);
    }
    return expr_finish(compiler, expr);
}

const Expr *expr_read_field(Compiler *compiler, const Expr *owner, const TypeField *field,
                            Site site) {
    const Type *type = owner->type;
    size_t index = (size_t)(field - type->fields);
    bool is_record = type->kind == TYPE_RECORD;
    if (owner->kind == EXPR_CONSTANT &&
        !(is_record ? owner->constant->object || require_default(compiler, type, index, site)
                    : require_cell(compiler, type, owner->constant->bits, index, site)))
        return NULL;
    Expr *expr =
        new_call(compiler, is_record ? OP_RECORD_MEMBER : OP_TABLE_COLUMN, field->type, site, 2);
    expr->operands[0] = owner;
    expr->operands[1] = expr_constant(compiler, &int_type, &(Cell){.bits = index}, site);
    return expr_finish(compiler, expr);
}

/* Reports braces that were meant as a record, or a string key without its quotes. */
static bool check_map_form(Compiler *compiler, const Scope *scope, const Term *term,
                           const Type *hint) {
    for (size_t i = 0; hint && i < term->arguments.count; i += 2) {
        const Term *key = term->arguments.items[i].value;
        if (hint->kind == TYPE_RECORD && (key->kind == TERM_NAME || key->kind == TERM_STRING) &&
            names_find(&hint->field_names, key->name))
            return compiler_error(compiler, term->site,
                                  "braces make a map; for a record, write %s(%s: ...)", hint->name,
                                  key->name);
        if (hint->key == &string_type && is_unknown_name(compiler, scope, key))
            return compiler_error(compiler, key->site,
                                  "unknown name '%s'; a string key needs quotes, as in \"%s\"",
                                  key->name, key->name);
    }
    return true;
}

const Expr *check_map(Compiler *compiler, const Scope *scope, const Term *term, const Type *hint) {
    while (hint && hint->kind != TYPE_MAP && hint->kind != TYPE_RECORD) hint = hint->element;
    if (!check_map_form(compiler, scope, term, hint)) return NULL;
    if (hint && hint->kind == TYPE_RECORD) hint = NULL;
    size_t count = term->arguments.count / 2;
    if (!count && !hint) {
        compiler_error(compiler, term->site, "nothing here tells the type of this empty map");
        return NULL;
    }
    Expr *expr = new_call(compiler, OP_MAKE_MAP, hint, term->site, 2 * count);
    if (!count) return expr_finish(compiler, expr);
    const Type *key =
        check_items(compiler, scope, term, 0, 2, hint ? hint->key : NULL, "a map's keys", expr);
    const Type *element = check_items(compiler, scope, term, 1, 2, hint ? hint->element : NULL,
                                      "a map's values", expr);
    if (!key || !element || !check_item_levels(compiler, element, term->site)) return NULL;
    if (element->kind == TYPE_QUEUE) {
        compiler_error(compiler, term->site, "a queue is inside no other type");
        return NULL;
    }
    if (!type_can_be_key(key) || count > MAX_LIST_ITEMS) {
        compiler_error(compiler, term->site,
                       "a map has at most %d keys, and they are entities, enums, ints or strings",
                       MAX_LIST_ITEMS);
        return NULL;
    }
    expr->type = type_map_of(compiler->arena, key, element);
    const Expr *map = expr_finish(compiler, expr);
    if (!map || map->kind != EXPR_CONSTANT || object_count(map->constant->object) == count)
        return map;
    compiler_error(compiler, term->site, "this map has a key twice");
    return NULL;
}
