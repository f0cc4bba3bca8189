/* Messages between two ranks, beside raw MPI.
 * Usage: bench_messages [small|medium|large|stream|matching|waiting] */
#include "messages.h"

#include <covey/mpi.h>
#include <string.h>

static bool is_wanted(const char *part, int argc, char **argv) {
    return argc < 2 || strcmp(argv[1], part) == 0;
}

int main(int argc, char **argv) {
    int provided;
    covey_comm *comm;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    must(covey_from_mpi(MPI_COMM_WORLD, &comm));
    if (covey_size(comm) != 2)
        must(covey_fail(comm, "this benchmark needs 2 ranks"));
    if (is_wanted("small", argc, argv))
        measure_ping_pong(comm, 8, 2 << 10);
    if (is_wanted("medium", argc, argv))
        measure_ping_pong(comm, 4 << 10, 256 << 10);
    if (is_wanted("large", argc, argv))
        measure_ping_pong(comm, 512 << 10, 64 << 20);
    if (is_wanted("stream", argc, argv))
        measure_stream(comm);
    if (is_wanted("matching", argc, argv))
        measure_matching(comm);
    if (is_wanted("waiting", argc, argv))
        measure_waiting(comm);
    must(covey_comm_free(comm));
    MPI_Finalize();
    return 0;
}
