/* The measurements of `covey tune`. */
#ifndef TOOLS_TUNE_H
#define TOOLS_TUNE_H

#include <covey/covey.h>

enum { TUNED_COUNT = 9 };

typedef struct tuning {
    const char *collective, *algorithm;
    size_t limit;
} tuning;

/* Collective. Measures the collective with this index, on values of up to `most_bytes` a rank. Every rank
 * gets the same result. */
int tune_collective(covey_comm *comm, size_t index, size_t most_bytes, tuning *best);

#endif
