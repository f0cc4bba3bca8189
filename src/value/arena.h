/* An arena hands out memory from chunks, and owns the blocks and opaque members that it has adopted. */
#ifndef CV_VALUE_ARENA_H
#define CV_VALUE_ARENA_H

#include "value/holdings.h"

#include <covey/data.h>

struct covey_arena {
    uintptr_t at, end;                /* what is left of the current chunk */
    struct cv_chunk *first, *current; /* the chunks after the current one are spare */
    cv_holdings adopted;
    size_t allowance; /* bytes of chunks that it may yet allocate */
    bool refused;     /* it has been asked for more */
};

int cv_arena_create(covey_arena **arena);
void *cv_arena_take_from_next_chunk(covey_arena *arena, size_t bytes, size_t alignment);

/* At least one byte, or NULL if the chunk in use has no room. */
static inline void *cv_arena_take_from_this_chunk(covey_arena *arena, size_t bytes, size_t alignment) {
    const uintptr_t start = (arena->at + alignment - 1) & -alignment;
    if (start + bytes > arena->end)
        return NULL;
    arena->at = start + bytes;
    return (void *)start;
}

/* At least one byte. NULL after setting the error. */
static inline void *cv_arena_take(covey_arena *arena, size_t bytes, size_t alignment) {
    void *start = cv_arena_take_from_this_chunk(arena, bytes, alignment);
    return start ? start : cv_arena_take_from_next_chunk(arena, bytes, alignment);
}

#endif
