/* For tests that start ranks themselves. */
#ifndef TESTS_SUPPORT_CAPTURE_H
#define TESTS_SUPPORT_CAPTURE_H

#include "support/test.h"

/* Keeps what is written to stderr between the two calls. The text holds until the next capture. */
void capture_begin(void);
const char *capture_end(void);

size_t occurrences(const char *text, const char *words);

/* covey_run_threads under a seed, where waiting takes no real time. */
int run_seeded(uint64_t seed, int ranks, covey_body *body, void *arg);

#endif
