/* Real time. Ranks read their engine's clock instead, which may be simulated. */
#ifndef CV_BASE_CLOCK_H
#define CV_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline double cv_clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A number that changes every few milliseconds and is nearly free to read. */
static inline uint64_t cv_clock_tick(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec;
}

static inline struct timespec cv_clock_span(double seconds) {
    const time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

static inline void cv_clock_sleep(double seconds) {
    const struct timespec span = cv_clock_span(seconds);
    nanosleep(&span, NULL);
}

#endif
