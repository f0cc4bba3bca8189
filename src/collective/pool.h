/* Memory that lasts as long as one call. It starts in room that the call brings, so small calls need no
 * malloc. */
#ifndef CV_COLLECTIVE_POOL_H
#define CV_COLLECTIVE_POOL_H

#include "value/parcel.h"

enum { CV_POOL_ALIGNMENT = 16 };

typedef struct cv_pool {
    char *next, *end; /* both aligned */
    struct cv_pool_chunk *chunks;
    struct cv_pool_parcels *parcels;
} cv_pool;

static inline size_t cv_pool_rounded(size_t bytes) {
    return (bytes + CV_POOL_ALIGNMENT - 1) & ~(size_t)(CV_POOL_ALIGNMENT - 1);
}

void *cv_pool_grow(cv_pool *pool, size_t bytes);

/* NULL after setting the error, here and below. */
static inline void *cv_pool_take(cv_pool *pool, size_t bytes) {
    if (bytes > (size_t)(pool->end - pool->next))
        return cv_pool_grow(pool, bytes);
    void *block = pool->next;
    pool->next += cv_pool_rounded(bytes);
    return block;
}

/* Empty parcels, which are released with the pool. */
cv_parcel *cv_pool_parcels(cv_pool *pool, size_t count);

/* cv_pack, or with `indices` cv_pack_chosen, into the pool if the body fits there. */
int cv_pool_pack(cv_pool *pool, const cv_input *input, const size_t *indices, cv_pack_mode mode,
                 cv_parcel *parcel);

void cv_pool_free(cv_pool *pool);

static inline void cv_parcel_move(cv_parcel *to, cv_parcel *from) {
    if (to->owns_body || to->blocks)
        cv_parcel_release(to);
    *to = *from;
    *from = (cv_parcel){0};
}

#endif
