/* Starts ranks by the clock: a barrier would let them go at different times, and is slow to simulate. */
#include "support/simulated.h"

#include <mpi.h>
#include <time.h>

/* Long enough for a reduction over all ranks to end. */
static const double pause_seconds = 0.01;

static void sleep_until(double time) {
    const double seconds = time - MPI_Wtime();
    if (seconds <= 0)
        return;
    const time_t whole = (time_t)seconds;
    const struct timespec span = {whole, (long)((seconds - (double)whole) * 1e9)};
    nanosleep(&span, NULL);
}

static double latest(double time) {
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time;
}

double simulated_seconds(void (*run)(void *arg), void *arg) {
    const double start = latest(MPI_Wtime()) + pause_seconds;
    sleep_until(start);
    run(arg);
    const double end = MPI_Wtime();
    /* Lest this rank's next messages get in the way of those who are still being timed. */
    sleep_until(end + pause_seconds);
    return latest(end) - start;
}
