/* Threads share all memory, so a segment is a block from the heap with a count of its users in front. */
#include "engine/segment.h"

#include "base/memory.h"

#include <stdatomic.h>

enum { FRONT = 64 };

static atomic_size_t *users(const cv_segment *segment) {
    return (atomic_size_t *)(void *)(segment->bytes - FRONT);
}

static uint64_t node(void) {
    return 1;
}

static bool create(cv_segment *segment, size_t size) {
    void *block;
    if (size > PTRDIFF_MAX - FRONT || posix_memalign(&block, FRONT, FRONT + size) != 0)
        return false;
    cv_advise_huge_pages(block, FRONT + size);
    *segment = (cv_segment){.bytes = (unsigned char *)block + FRONT, .size = size};
    atomic_init(users(segment), 1);
    return true;
}

static bool attach(cv_segment *segment) {
    atomic_fetch_add(users(segment), 1);
    return true;
}

static void seal(const cv_segment *segment) {
    (void)segment;
}

static void detach(const cv_segment *segment) {
    if (atomic_fetch_sub(users(segment), 1) == 1)
        free(users(segment));
}

const cv_segment_operations cv_thread_segments = {node, create, attach, seal, detach};
