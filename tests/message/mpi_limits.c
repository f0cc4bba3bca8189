/* Watches what the library hands to MPI, through the profiling interface. */
#include "support/pattern.h"

#if CV_HAS_MPI
#include <mpi.h>
#include <stdatomic.h>

static atomic_int longest_message;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): MPIs differ in the names */
int MPI_Isend(const void *bytes, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    if (tag > 32767)
        test_report(__FILE__, __LINE__, "tag %d is above what every MPI allows", tag);
    if (count > longest_message)
        longest_message = count;
    return PMPI_Isend(bytes, count, type, dest, tag, comm, request);
}

RANK_TEST(no_mpi_message_is_longer_than_the_piece_limit) {
    CHECK_OK(covey_set(comm, "piece.limit", "1000"));
    longest_message = 0;
    for (size_t size = 900; size < 2000000; size += size < 1100 ? 7 : 5 * size) {
        uint8_t *bytes = pattern_make(size, 0);
        CHECK_OK(covey_sendrecv(comm, next_rank(comm), INT32_MAX, COVEY_MANY(uint8_t, bytes, size),
                                previous_rank(comm), INT32_MAX, COVEY_MANY(uint8_t, bytes, size), NULL));
        free(bytes);
    }
    CHECK_EQUAL(longest_message, test_on_mpi() ? 1000 : 0);
    return COVEY_OK;
}
#endif
