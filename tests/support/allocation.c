/* Fails allocations on request. The linker sends the library's and the tests' calls here. */
#include "support/test.h"

#include <errno.h>

static _Thread_local long successes_left = -1;
static _Thread_local bool failed;
static _Thread_local size_t size_limit = SIZE_MAX;

void test_fail_allocation(long successes) {
    successes_left = successes;
    failed = false;
}

bool test_allocation_failed(void) {
    successes_left = -1;
    return failed;
}

void test_limit_allocations(size_t bytes) {
    size_limit = bytes;
}

static bool must_fail(size_t size) {
    if (size >= size_limit)
        return true;
    if (successes_left < 0 || successes_left-- > 0)
        return false;
    failed = true;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
int __real_posix_memalign(void **block, size_t alignment, size_t size);
char *__real_strdup(const char *text);

void *__wrap_malloc(size_t size) {
    return must_fail(size) ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return must_fail(count * size) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    return must_fail(size) ? NULL : __real_realloc(block, size);
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
    return must_fail(size) ? ENOMEM : __real_posix_memalign(block, alignment, size);
}

char *__wrap_strdup(const char *text) {
    return must_fail(strlen(text)) ? NULL : __real_strdup(text);
}
/* NOLINTEND(bugprone-reserved-identifier) */
