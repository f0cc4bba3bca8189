/* A call's memory. */
#include "collective/pool.h"

#include "base/error.h"
#include "base/memory.h"

enum { CHUNK_BYTES = 16 << 10 };

struct cv_pool_chunk {
    struct cv_pool_chunk *next;
    _Alignas(CV_POOL_ALIGNMENT) char bytes[];
};

struct cv_pool_parcels {
    struct cv_pool_parcels *next;
    size_t count;
    cv_parcel each[];
};

void *cv_pool_grow(cv_pool *pool, size_t bytes) {
    const bool is_alone = bytes > CHUNK_BYTES / 4;
    struct cv_pool_chunk *chunk = cv_allocate(sizeof *chunk + (is_alone ? bytes : CHUNK_BYTES));
    if (!chunk) {
        (void)CV_OUT_OF_MEMORY(bytes);
        return NULL;
    }
    chunk->next = pool->chunks;
    pool->chunks = chunk;
    if (!is_alone) {
        pool->next = chunk->bytes + cv_pool_rounded(bytes);
        pool->end = chunk->bytes + CHUNK_BYTES;
    }
    return chunk->bytes;
}

cv_parcel *cv_pool_parcels(cv_pool *pool, size_t count) {
    struct cv_pool_parcels *parcels = cv_pool_take(pool, sizeof *parcels + count * sizeof(cv_parcel));
    if (!parcels)
        return NULL;
    parcels->next = pool->parcels;
    parcels->count = count;
    for (size_t i = 0; i < count; i++)
        parcels->each[i] = (cv_parcel){0};
    pool->parcels = parcels;
    return parcels->each;
}

int cv_pool_pack(cv_pool *pool, const cv_input *input, const size_t *indices, cv_pack_mode mode,
                 cv_parcel *parcel) {
    const cv_span rest = {pool->next, (size_t)(pool->end - pool->next)};
    CV_TRY(indices ? cv_pack_chosen(input, indices, input->count, mode, rest, parcel)
                   : cv_pack(input, mode, rest, parcel));
    if (parcel->body.bytes == rest.bytes && !parcel->owns_body && parcel->body.size <= rest.size)
        pool->next += cv_pool_rounded(parcel->body.size);
    return COVEY_OK;
}

void cv_pool_free(cv_pool *pool) {
    for (struct cv_pool_parcels *parcels = pool->parcels; parcels; parcels = parcels->next)
        for (cv_parcel *parcel = parcels->each; parcel < parcels->each + parcels->count; parcel++)
            if (parcel->owns_body || parcel->blocks)
                cv_parcel_release(parcel);
    for (struct cv_pool_chunk *chunk; (chunk = pool->chunks);) {
        pool->chunks = chunk->next;
        free(chunk);
    }
}
