/* Bytes whose every position can be checked, and a few helpers for tests on ranks. */
#ifndef TESTS_SUPPORT_PATTERN_H
#define TESTS_SUPPORT_PATTERN_H

#include "support/test.h"

/* From malloc; aborts without memory. Different seeds, and shifted copies, differ. */
uint8_t *pattern_make(size_t size, uint64_t seed);
bool pattern_holds(const uint8_t *bytes, size_t size, uint64_t seed);

static inline int next_rank(const covey_comm *comm) {
    return (covey_rank(comm) + 1) % covey_size(comm);
}

static inline int previous_rank(const covey_comm *comm) {
    return (covey_rank(comm) + covey_size(comm) - 1) % covey_size(comm);
}

static inline int last_rank(const covey_comm *comm) {
    return covey_size(comm) - 1;
}

#endif
