/* Bytes whose every position can be checked. */
#include "support/pattern.h"

static uint64_t word_at(size_t offset, uint64_t seed) {
    return (offset + 1) * 0x9E3779B97F4A7C15U + (seed + 1) * 0xD1342543DE82EF95U;
}

uint8_t *pattern_make(size_t size, uint64_t seed) {
    uint8_t *bytes = malloc(size + sizeof(uint64_t));
    if (!bytes)
        abort();
    for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
        const uint64_t word = word_at(offset, seed);
        memcpy(bytes + offset, &word, sizeof word);
    }
    return bytes;
}

bool pattern_holds(const uint8_t *bytes, size_t size, uint64_t seed) {
    size_t offset = 0;
    for (; offset + sizeof(uint64_t) <= size; offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + offset, sizeof word);
        if (word != word_at(offset, seed))
            return false;
    }
    const uint64_t last = word_at(offset, seed);
    return offset == size || memcmp(bytes + offset, &last, size - offset) == 0;
}
