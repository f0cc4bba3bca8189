/* Runs a test on the ranks of whichever engine the launcher chose. */
#include "support/ranks.h"

#if CV_HAS_MPI
#include "support/flag.h"

#include <covey/mpi.h>
#include <unistd.h>
#endif

typedef struct trial {
    const test_case *test;
    int rank_count;
} trial;

static int run_body(covey_comm *comm, void *arg) {
    const trial *run = arg;
    CHECK_EQUAL(covey_size(comm), run->rank_count);
    return run->test->on_ranks(comm);
}

bool test_on_mpi(void) {
    return CV_HAS_MPI && !getenv("COVEY_RANKS");
}

#if CV_HAS_MPI
static covey_comm *world;

/* COVEY_THREADS=single also lowers MPI's level, as in a program that calls MPI_Init. */
static void begin_mpi(void) {
    const char *threads = getenv("COVEY_THREADS");
    int provided, rank;
    MPI_Init_thread(NULL, NULL,
                    threads && strcmp(threads, "single") == 0 ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if ((rank != 0 && !freopen("/dev/null", "w", stdout)) ||
        covey_from_mpi(MPI_COMM_WORLD, &world) != COVEY_OK) {
        fprintf(stderr, "the ranks cannot start: %s\n", covey_error_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* Over TCP, MPICH 4.0 hangs in MPI_Finalize unless every rank has left its last MPI call before any
 * begins. */
static void end_mpi(void) {
    const int rank = covey_rank(world), size = covey_size(world);
    test_flag has_left;
    if (flag_create(world, &has_left) != COVEY_OK || covey_comm_free(world) != COVEY_OK) {
        fprintf(stderr, "the tests left the outermost guard failed: %s\n", covey_error_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    flag_raise(&has_left);
    flag_await(&has_left, size);
    MPI_Finalize();
    if (rank == 0)
        unlink(has_left.path);
}
#endif

void ranks_begin(void) {
#if CV_HAS_MPI
    if (test_on_mpi())
        begin_mpi();
#endif
}

int ranks_run(int rank_count, const test_case *test) {
    trial run = {test, rank_count};
#if CV_HAS_MPI
    if (test_on_mpi())
        return covey_guard(world, run_body, &run);
#endif
    return covey_run_threads(rank_count, run_body, &run);
}

void ranks_end(void) {
#if CV_HAS_MPI
    if (test_on_mpi())
        end_mpi();
#endif
}
