/* Seeded random values, and the checks that the protocol's tests share. */
#ifndef THICKET_TEST_SAMPLES_H
#define THICKET_TEST_SAMPLES_H

#include <test_support.h>
#include <thicket/wire/codec.h>

/* A string literal's bytes and their number, as two arguments. */
#define BYTES(literal) (literal), sizeof(literal) - 1

/* Owns everything that it hands out. */
typedef struct {
    unsigned short state[3];
    thk_buffer blocks;
} Sampler;

Sampler sampler_create(unsigned seed);
void sampler_free(Sampler *sampler);
void *sample_memory(Sampler *sampler, size_t size);

uint32_t sample_below(Sampler *sampler, uint32_t bound);
/* Of 1 to `most_bits` bits, each length as likely as another. */
uint64_t sample_number(Sampler *sampler, uint32_t most_bits);
/* Of any kind, with at most `depth` levels of containers. */
thk_value sample_value(Sampler *sampler, int depth);

extern const thk_frame_limits roomy_limits;

/* `packed` must be exactly one message. */
thk_frame scan_whole(const thk_buffer *packed);
void assert_same_value(thk_value actual, thk_value expected);
void assert_contains(const char *text, const char *part);

#endif
