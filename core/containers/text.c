#include <containers/text.h>

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

enum { LONGEST_GUESSED = 64 };

bool text_is_utf8(const char *text, size_t size) {
    return utf8proc_decompose((const uint8_t *)(size ? text : ""), (utf8proc_ssize_t)size, NULL, 0,
                              0) >= 0;
}

size_t text_bom_size(const char *text, size_t size) {
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

const char *text_printable(Arena *arena, const char *text, size_t size, size_t most) {
    char *copy = scratch_take(arena, (size < most ? size : most) * 4 + sizeof "...");
    char *end = copy;
    for (size_t at = 0; at < size; most--) {
        if (most == 0) {
            end = (char *)memcpy(end, "...", sizeof "...") + strlen("...");
            break;
        }
        int32_t character = 0;
        utf8proc_ssize_t bytes =
            utf8proc_iterate((const uint8_t *)text + at, (utf8proc_ssize_t)(size - at), &character);
        if (character == '\t') character = ' ';
        if (bytes < 0 || utf8proc_category(character) == UTF8PROC_CATEGORY_CC) character = 0xfffd;
        end += utf8proc_encode_char(character, (uint8_t *)end);
        at += bytes < 0 ? 1 : (size_t)bytes;
    }
    *end = '\0';
    return copy;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* Edits from one to the other, where swapping neighbours is one edit and case is ignored. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    size_t rows[3][LONGEST_GUESSED + 1] = {{0}};
    for (size_t j = 0; j <= b_size; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            row[j] = least(above[j - 1] + differ, least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

void guess_offer(Guess *guess, const char *candidate) {
    if (guess->best && guess->distance == 0) return;
    const char *dot = strchr(candidate, '.');
    if (dot && dot != candidate && strcmp(dot + 1, guess->wanted) == 0) {
        *guess = (Guess){guess->wanted, .best = candidate};
        return;
    }
    size_t wanted = strlen(guess->wanted), size = strlen(candidate);
    size_t allowed = wanted < 2 ? 0 : wanted < 6 ? 1 : wanted < 12 ? 2 : 3;
    if (wanted > LONGEST_GUESSED || size > LONGEST_GUESSED) return;
    if (size > wanted + allowed || wanted > size + allowed) return;
    size_t distance = edit_distance(guess->wanted, wanted, candidate, size);
    if (distance > allowed || (guess->best && distance >= guess->distance)) return;
    guess->best = candidate;
    guess->distance = distance;
}

const char *guess_suffix(const Guess *guess, Arena *arena) {
    return guess->best ? scratch_format(arena, "; did you mean '%s'?", guess->best) : "";
}
