/* Guards: a failure anywhere reaches every rank, all agree on it, and the outer communicator goes on. */
#include "support/pattern.h"

static int receive_from_last(covey_comm *comm) {
    int value;
    return covey_recv(comm, last_rank(comm), 0, COVEY_ONE(int, &value), NULL);
}

static int last_rank_fails(covey_comm *comm, void *arg) {
    (void)arg;
    if (covey_rank(comm) == last_rank(comm))
        COVEY_TRY(covey_fail(comm, "no %s", "luck"));
    CHECK_ERROR(receive_from_last(comm), COVEY_ERR_REMOTE, "no luck");
    CHECK_ERROR(covey_barrier(comm), COVEY_ERR_REMOTE, "covey_barrier on rank");
    CHECK_ERROR(covey_poll(comm), COVEY_ERR_REMOTE, "no luck");
    return -1;
}

RANK_TEST(every_rank_gets_the_failing_ranks_text_and_trace) {
    char expected[64];
    snprintf(expected, sizeof expected, "covey_fail on rank %d: no luck\n    at ", last_rank(comm));
    CHECK_ERROR(covey_guard(comm, last_rank_fails, NULL), COVEY_ERR_FAILED, expected);
    CHECK(strstr(covey_error_message(), "guard.c:"));
    return covey_barrier(comm);
}
