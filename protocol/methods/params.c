#include <thicket/wire/params.h>

#include <stdio.h>
#include <thicket/wire/text.h>

#include <thicket/wire/packer.h>

static const char *const expectations[] = {[THK_PARAM_NAME] = "a name of 1 to 255 bytes of UTF-8",
                                           [THK_PARAM_TEXT] = "text",
                                           [THK_PARAM_UINT] = "a whole number, 0 or more",
                                           [THK_PARAM_SERIAL] = "a whole number from 1 to 2^63 - 1",
                                           [THK_PARAM_SECONDS] =
                                               "a finite number of seconds, 0 or more",
                                           [THK_PARAM_FLAG] = "true or false",
                                           [THK_PARAM_FORM] = "\"rows\" or \"columns\"",
                                           [THK_PARAM_SEARCH] = "\"optimal\" or \"fast\"",
                                           [THK_PARAM_PART] = "a value",
                                           [THK_PARAM_ANY] = "a value"};

static bool store(thk_param_type type, thk_value value, void *member) {
    switch (type) {
    case THK_PARAM_NAME:
        *(thk_value *)member = value;
        return value.kind == THK_TEXT && value.count > 0 && value.count <= THK_MAX_NAME_BYTES &&
               thk_wire_is_utf8(value.as.text, value.count);
    case THK_PARAM_TEXT:
        if (value.kind != THK_TEXT) return false;
        break;
    case THK_PARAM_UINT: return thk_to_uint(value, member);
    case THK_PARAM_SERIAL: return thk_to_uint(value, member) && *(uint64_t *)member - 1 < INT64_MAX;
    case THK_PARAM_SECONDS: return thk_to_float(value, member) && *(double *)member >= 0;
    case THK_PARAM_FLAG:
        *(bool *)member = value.kind == THK_BOOL && value.as.boolean;
        return value.kind == THK_BOOL;
    case THK_PARAM_FORM:
        *(bool *)member = thk_is_text(value, "columns");
        return *(bool *)member || thk_is_text(value, "rows");
    case THK_PARAM_SEARCH:
        *(bool *)member = thk_is_text(value, "fast");
        return *(bool *)member || thk_is_text(value, "optimal");
    case THK_PARAM_PART:
        if ((value.kind == THK_ARRAY || value.kind == THK_MAP) && value.count == 0) return true;
        break;
    case THK_PARAM_ANY: break;
    }
    *(thk_value *)member = value;
    return true;
}

thk_status thk_read_param(const thk_param *param, const char *owner, thk_value value, void *member,
                          thk_error *error) {
    if (value.kind == THK_NIL) {
        if (!param->required) return THK_OK;
        return thk_wire_fail(error, THK_BAD_REQUEST, "%s needs the parameter `%s`", owner,
                             param->name);
    }
    if (store(param->type, value, member)) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST, "%s: `%s` must be %s, not %s", owner, param->name,
                         expectations[param->type], thk_wire_show(value).text);
}

static thk_status refuse_unknown(const thk_param *table, const char *owner, thk_value key,
                                 thk_error *error) {
    char known[sizeof error->message] = "none";
    size_t used = 0;
    for (const thk_param *param = table; param->name && used < sizeof known; param++) {
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "",
                                 param->name);
    }
    return thk_wire_fail(error, THK_BAD_REQUEST, "%s has no parameter %s; it takes %s", owner,
                         thk_wire_show(key).text, known);
}

/* Names are short, and most differ from the key in their first byte. So this loop is much faster
 * than thk_is_text. */
static bool is_name(thk_value key, const char *name) {
    if (key.kind != THK_TEXT) return false;
    uint32_t same = 0;
    while (same < key.count && name[same] != '\0' && name[same] == key.as.text[same]) same++;
    return same == key.count && name[same] == '\0';
}

thk_status thk_read_params(const thk_param *table, const char *owner, thk_value params, void *out,
                           thk_error *error) {
    uint64_t seen = 0;
    for (uint32_t i = 0; i < params.count; i++) {
        const thk_entry *entry = &params.as.entries[i];
        const thk_param *param = table;
        while (param->name && !is_name(entry->key, param->name)) param++;
        if (!param->name) return refuse_unknown(table, owner, entry->key, error);

        uint64_t bit = UINT64_C(1) << (param - table);
        if (seen & bit)
            return thk_wire_fail(error, THK_BAD_REQUEST, "%s: `%s` is given twice", owner,
                                 param->name);
        seen |= bit;
        if (thk_read_param(param, owner, entry->value, (char *)out + param->offset, error))
            return error->status;
    }
    for (const thk_param *param = table; param->name; param++, seen >>= 1) {
        if (param->required && !(seen & 1) && thk_read_param(param, owner, thk_nil(), NULL, error))
            return error->status;
    }
    return THK_OK;
}

/* Nil for a parameter that can be left out. */
static thk_value load(const thk_param *param, const void *in) {
    const void *member = (const char *)in + param->offset;
    thk_value value;
    switch (param->type) {
    case THK_PARAM_UINT:
    case THK_PARAM_SERIAL: value = thk_uint(*(const uint64_t *)member); break;
    case THK_PARAM_SECONDS: value = thk_float(*(const double *)member); break;
    case THK_PARAM_FLAG: value = thk_bool(*(const bool *)member); break;
    case THK_PARAM_FORM: return *(const bool *)member ? thk_string("columns") : thk_nil();
    case THK_PARAM_SEARCH: return *(const bool *)member ? thk_string("fast") : thk_nil();
    default: return *(const thk_value *)member;
    }
    return param->required || value.as.uint != 0 ? value : thk_nil();
}

void thk_pack_params(thk_buffer *out, const thk_param *table, const void *in) {
    size_t count = 0;
    for (const thk_param *param = table; param->name; param++)
        count += load(param, in).kind != THK_NIL;
    msgpack_pack_map(out, count);
    for (const thk_param *param = table; param->name; param++) {
        thk_value value = load(param, in);
        if (value.kind == THK_NIL) continue;
        pack_key(out, param->name);
        thk_pack(out, value);
    }
}
