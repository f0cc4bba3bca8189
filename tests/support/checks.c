/* Checks that any thread may make, and small helpers. */
#include "support/test.h"

#include <stdatomic.h>
#include <time.h>

static atomic_int failures;

void test_report(const char *file, int line, const char *format, ...) {
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: %s\n", file, line, text);
    failures++;
}

int test_take_failures(void) {
    return atomic_exchange(&failures, 0);
}

bool test_code_is(int code, int expected, const char *words, const char *file, int line) {
    if (code == expected && strstr(covey_error_message(), words))
        return true;
    test_report(file, line, "expected %s \"%s\", but got %s (%d) \"%s\"", covey_error_name(expected), words,
                covey_error_name(code), code, code == COVEY_OK ? "" : covey_error_message());
    return false;
}

uint64_t test_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    const uint64_t word = (*state ^ (*state >> 29)) * 0xD6E8FEB86659FD93U;
    return word ^ (word >> 32);
}

size_t test_below(uint64_t *state, size_t bound) {
    return test_random(state) % bound;
}

void test_sleep(double seconds) {
    const struct timespec span = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    nanosleep(&span, NULL);
}
