/* The library's own threads. */
#ifndef CV_BASE_THREAD_H
#define CV_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Says whether it has started. It takes no signals, for the program's are for the program's threads. */
static inline bool cv_thread_start(pthread_t *thread, void *(*run)(void *arg), void *arg) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(thread, NULL, run, arg) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

#endif
