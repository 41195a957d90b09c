#include <thicket/wire/token.h>

#include <errno.h>
#include <stdio.h>
#include <thicket/wire/text.h>

/* Room for the longest token in UTF-16, with white space. */
enum { MAX_FILE_BYTES = 4 * THK_MAX_TOKEN_BYTES };

static const char too_long[] = "its token is longer than 1024 bytes";

static bool starts_with(thk_value text, const char *mark) {
    return text.count >= strlen(mark) && memcmp(text.as.text, mark, strlen(mark)) == 0;
}

/* In place. What is not ASCII becomes a zero byte, which is refused later. */
static thk_value narrow_utf16(char *bytes, size_t size, bool is_big_endian) {
    size_t count = 0;
    for (size_t i = 2; i + 1 < size; i += 2) {
        unsigned char high = bytes[i + !is_big_endian], low = bytes[i + is_big_endian];
        bytes[count++] = (char)(high == 0 && low < 0x80 ? low : 0);
    }
    return thk_text(bytes, count);
}

static thk_value decode(char *bytes, size_t size) {
    thk_value text = thk_text(bytes, size);
    if (starts_with(text, "\xef\xbb\xbf")) return thk_text(bytes + 3, size - 3);
    if (starts_with(text, "\xff\xfe")) return narrow_utf16(bytes, size, false);
    if (starts_with(text, "\xfe\xff")) return narrow_utf16(bytes, size, true);
    return text;
}

static bool is_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

/* Returns NULL, or what is wrong. */
static const char *extract(thk_value text, thk_token *token) {
    const char *start = text.as.text, *end = start + text.count;
    while (start < end && is_space(*start)) start++;
    while (start < end && is_space(end[-1])) end--;
    size_t size = (size_t)(end - start);
    if (size == 0) return "it is empty";
    if (size > THK_MAX_TOKEN_BYTES) return too_long;
    for (const char *at = start; at < end; at++) {
        if (*at == '\n' || *at == '\r') return "it has more than one line";
        if ((unsigned char)*at < ' ') return "it is not text";
    }
    if (!thk_wire_is_utf8(start, size)) return "it is not text";
    memcpy(token->text, start, size);
    token->text[size] = '\0';
    return NULL;
}

static const char *read_from(FILE *file, thk_token *token) {
    char bytes[MAX_FILE_BYTES + 1];
    size_t size = fread(bytes, 1, sizeof bytes, file);
    const char *problem = ferror(file)            ? strerror(errno)
                          : size > MAX_FILE_BYTES ? too_long
                                                  : extract(decode(bytes, size), token);
    explicit_bzero(bytes, sizeof bytes);
    return problem;
}

thk_status thk_token_read(const char *path, thk_token *token, thk_error *error) {
    FILE *file = fopen(path, "rbe");
    const char *problem = file ? read_from(file, token) : strerror(errno);
    if (file) fclose(file);
    if (!problem) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST, "cannot use the token file %s: %s", path, problem);
}
