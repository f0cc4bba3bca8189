/* Allocation with huge pages, and with patience. */
#include "base/memory.h"

#include "base/clock.h"

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, PATIENT_TRIES = 100 };

void cv_advise_huge_pages(void *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    if (bytes < 2 * (size_t)HUGE_PAGE)
        return;
    const size_t lead = -(uintptr_t)block % HUGE_PAGE;
    /* Only advice: where it is refused, the block keeps its small pages. */
    (void)madvise((char *)block + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)block;
    (void)bytes;
#endif
}

void *cv_allocate(size_t bytes) {
    void *block = malloc(cv_max(bytes, 1));
    if (block)
        cv_advise_huge_pages(block, bytes);
    return block;
}

void *cv_allocate_patiently(size_t bytes) {
    void *block = cv_allocate(bytes);
    for (int tries = 0; !block && tries < PATIENT_TRIES; tries++) {
        cv_clock_sleep(200e-6 * tries);
        block = cv_allocate(bytes);
    }
    return block;
}
