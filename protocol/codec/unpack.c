/* msgpack-c's unpacker, instantiated to build thk_values. The scan has counted them, so they all
 * come from one block. */
#include <thicket/wire/codec.h>

#include <msgpack/unpack.h>
#include <msgpack/unpack_define.h>

_Static_assert(MSGPACK_EMBED_STACK_SIZE >= THK_MAX_DEPTH, "the scan must refuse what is too deep");

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && offsetof(thk_value, count) == 4 &&
                   offsetof(thk_value, as) == 8,
               "ValueWords must be laid out as a thk_value");

/* A thk_value as two whole words. The template copies each value soon after it is made. A processor
 * stalls if one load reads what several smaller stores have just written. */
typedef struct {
    uint64_t head, payload;
} ValueWords;

typedef struct {
    char *unused; /* the rest of the block */
} Builder;

static inline ValueWords build_root(Builder *builder) {
    (void)builder;
    return (ValueWords){0, 0};
}

static inline int build(Builder *builder, thk_value value, ValueWords *out) {
    (void)builder;
    *out = (ValueWords){value.kind | (uint64_t)value.element << 8 | (uint64_t)value.count << 32,
                        value.as.uint};
    return 0;
}

/* A container counts up from 0 as its contents arrive. */
static inline int build_container(Builder *builder, thk_kind kind, size_t size, ValueWords *out) {
    build(builder, thk_counted(kind, builder->unused, 0), out);
    builder->unused += size;
    return 0;
}

/* Adds one to the container's count, and returns the address of the new item. */
static inline char *next_slot(ValueWords *container, size_t item_size) {
    uint64_t count = container->head >> 32;
    container->head += (uint64_t)1 << 32;
    return (char *)(uintptr_t)container->payload + count * item_size;
}

static inline void put(char *slot, ValueWords value) {
    memcpy(slot, &value.head, sizeof value.head);
    memcpy(slot + sizeof value.head, &value.payload, sizeof value.payload);
}

static inline int build_array_item(Builder *builder, ValueWords *array, ValueWords item) {
    (void)builder;
    put(next_slot(array, sizeof(thk_value)), item);
    return 0;
}

static inline int build_map_item(Builder *builder, ValueWords *map, ValueWords key,
                                 ValueWords value) {
    (void)builder;
    char *entry = next_slot(map, sizeof(thk_entry));
    put(entry, key);
    put(entry + offsetof(thk_entry, value), value);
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
    static inline int build_##name(Builder *builder, type number, ValueWords *out) {               \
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
                                   unsigned size, ValueWords *out) {                               \
        (void)message;                                                                             \
        return build(builder, make(bytes, size), out);                                             \
    }
BYTES_CALLBACK(str, thk_text)
BYTES_CALLBACK(bin, thk_text)
BYTES_CALLBACK(ext, extension)

static inline int build_nil(Builder *builder, ValueWords *out) {
    return build(builder, thk_nil(), out);
}

static inline int build_true(Builder *builder, ValueWords *out) {
    return build(builder, thk_bool(true), out);
}

static inline int build_false(Builder *builder, ValueWords *out) {
    return build(builder, thk_bool(false), out);
}

static inline int build_array(Builder *builder, unsigned count, ValueWords *out) {
    return build_container(builder, THK_ARRAY, count * sizeof(thk_value), out);
}

static inline int build_map(Builder *builder, unsigned count, ValueWords *out) {
    return build_container(builder, THK_MAP, count * sizeof(thk_entry), out);
}

#define msgpack_unpack_struct(name) struct unpacker##name
#define msgpack_unpack_func(type, name) static inline type unpacker##name
#define msgpack_unpack_callback(name) build##name
#define msgpack_unpack_object ValueWords
#define msgpack_unpack_user Builder
#include <msgpack/unpack_template.h>

thk_value thk_unpack(thk_frame frame, thk_buffer *arena) {
    struct unpacker_context context;
    context.user.unused = arena ? thk_buffer_refill(arena, frame.values * sizeof(thk_value)) : NULL;
    unpacker_init(&context);
    size_t offset = 0;
    if (unpacker_execute(&context, frame.data, frame.size, &offset) != 1) abort();
    thk_value value;
    put((char *)&value, unpacker_data(&context));
    return value;
}
