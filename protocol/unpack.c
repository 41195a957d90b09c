/* msgpack-c's unpacker, instantiated to build thk_values. The scan has counted them, so they all
 * come from one block. */
#include <thicket/wire/codec.h>

#include <msgpack/unpack.h>
#include <msgpack/unpack_define.h>

_Static_assert(MSGPACK_EMBED_STACK_SIZE >= THK_MAX_DEPTH, "the scan must refuse what is too deep");

typedef struct {
    char *unused; /* the rest of the block */
} Builder;

static inline thk_value build_root(Builder *builder) {
    (void)builder;
    return thk_nil();
}

static inline int build(Builder *builder, thk_value value, thk_value *out) {
    (void)builder;
    *out = value;
    return 0;
}

/* A container counts up from 0 as its contents arrive. */
static inline int build_container(Builder *builder, thk_kind kind, size_t size, thk_value *out) {
    *out = thk_counted(kind, builder->unused, 0);
    builder->unused += size;
    return 0;
}

static inline int build_array_item(Builder *builder, thk_value *array, thk_value item) {
    (void)builder;
    ((thk_value *)array->as.items)[array->count++] = item;
    return 0;
}

static inline int build_map_item(Builder *builder, thk_value *map, thk_value key, thk_value value) {
    (void)builder;
    ((thk_entry *)map->as.entries)[map->count++] = (thk_entry){key, value};
    return 0;
}

/* `bytes` starts with the extension's type. */
static inline thk_value extension(const char *bytes, size_t size) {
    uint8_t type = (uint8_t)bytes[0];
    size_t payload = size - 1, width = thk_element_size(type);
    if (type >= THK_U8 && type <= THK_F64 && payload % width == 0)
        return thk_packed(type, bytes + 1, payload / width);
    thk_value opaque = thk_counted(THK_OPAQUE, bytes + 1, payload);
    opaque.element = type;
    return opaque;
}

/* The template calls build_FORMAT for each format of msgpack. */
#define SCALAR_CALLBACK(name, type, make)                                                          \
    static inline int build_##name(Builder *builder, type number, thk_value *out) {                \
        return build(builder, make(number), out);                                                  \
    }
SCALAR_CALLBACK(uint8, uint8_t, thk_uint)
SCALAR_CALLBACK(uint16, uint16_t, thk_uint)
SCALAR_CALLBACK(uint32, uint32_t, thk_uint)
SCALAR_CALLBACK(uint64, uint64_t, thk_uint)
SCALAR_CALLBACK(int8, int8_t, thk_int)
SCALAR_CALLBACK(int16, int16_t, thk_int)
SCALAR_CALLBACK(int32, int32_t, thk_int)
SCALAR_CALLBACK(int64, int64_t, thk_int)
SCALAR_CALLBACK(float, float, thk_float)
SCALAR_CALLBACK(double, double, thk_float)

#define BYTES_CALLBACK(name, make)                                                                 \
    static inline int build_##name(Builder *builder, const char *message, const char *bytes,       \
                                   unsigned size, thk_value *out) {                                \
        (void)message;                                                                             \
        return build(builder, make(bytes, size), out);                                             \
    }
BYTES_CALLBACK(str, thk_text)
BYTES_CALLBACK(bin, thk_text)
BYTES_CALLBACK(ext, extension)

static inline int build_nil(Builder *builder, thk_value *out) {
    return build(builder, thk_nil(), out);
}

static inline int build_true(Builder *builder, thk_value *out) {
    return build(builder, thk_bool(true), out);
}

static inline int build_false(Builder *builder, thk_value *out) {
    return build(builder, thk_bool(false), out);
}

static inline int build_array(Builder *builder, unsigned count, thk_value *out) {
    return build_container(builder, THK_ARRAY, count * sizeof(thk_value), out);
}

static inline int build_map(Builder *builder, unsigned count, thk_value *out) {
    return build_container(builder, THK_MAP, count * sizeof(thk_entry), out);
}

#define msgpack_unpack_struct(name) struct unpacker##name
#define msgpack_unpack_func(type, name) static inline type unpacker##name
#define msgpack_unpack_callback(name) build##name
#define msgpack_unpack_object thk_value
#define msgpack_unpack_user Builder
#include <msgpack/unpack_template.h>

thk_value thk_unpack(thk_frame frame, thk_buffer *arena) {
    struct unpacker_context context;
    context.user.unused = arena ? thk_buffer_refill(arena, frame.values * sizeof(thk_value)) : NULL;
    unpacker_init(&context);
    size_t offset = 0;
    if (unpacker_execute(&context, frame.data, frame.size, &offset) != 1) abort();
    return unpacker_data(&context);
}
