/* An arena hands out memory from chunks, and owns the blocks and opaque members that it has adopted. */
#ifndef CV_VALUE_ARENA_H
#define CV_VALUE_ARENA_H

#include "value/holdings.h"

#include <covey/data.h>

struct covey_arena {
    char *at;
    size_t left;
    struct cv_chunk *first, *current; /* the chunks after the current one are spare */
    cv_holdings adopted;
    size_t allowance; /* bytes of chunks that it may yet allocate */
    bool refused;     /* it has been asked for more */
};

int cv_arena_create(covey_arena **arena);
void *cv_arena_take_from_next_chunk(covey_arena *arena, size_t bytes, size_t alignment);

/* At least one byte. NULL after setting the error. */
static inline void *cv_arena_take(covey_arena *arena, size_t bytes, size_t alignment) {
    const size_t lead = -(uintptr_t)arena->at & (alignment - 1);
    if (lead + bytes > arena->left)
        return cv_arena_take_from_next_chunk(arena, bytes, alignment);
    char *start = arena->at + lead;
    arena->at = start + bytes;
    arena->left -= lead + bytes;
    return start;
}

#endif
