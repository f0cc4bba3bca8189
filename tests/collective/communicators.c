/* The random trials on intercommunicators, on parts of a communicator, and at many rank counts. */
#include "collective/items.h"

RANK_TEST_FROM(2, collectives_cross_an_intercommunicator) {
    const int rank = covey_rank(comm);
    int side = covey_size(comm) == 3 ? rank != 1 : rank % 3 == 1;
    covey_comm *inter;
    CHECK_OK(covey_intercomm(comm, side, &inter));
    CHECK_OK(try_moves(inter, &side));
    return try_reductions(inter, &side);
}

static int sum_natively(covey_comm *comm) {
    int64_t numbers[40];
    for (int i = 0; i < 40; i++)
        numbers[i] = i * (int64_t)(covey_rank(comm) + 1);
    CHECK_OK(
        covey_allreduce(comm, COVEY_SUM, COVEY_MANY(int64_t, numbers, 40), COVEY_MANY(int64_t, numbers, 40)));
    CHECK_EQUAL(numbers[39], 39 * covey_size(comm) * (covey_size(comm) + 1) / 2);
    numbers[39] = covey_rank(comm);
    CHECK_OK(covey_bcast(comm, 1, COVEY_MANY(int64_t, numbers, 40)));
    CHECK_EQUAL(numbers[39], 1);
    return COVEY_OK;
}

static int sum_in_orders(covey_comm *comm, uint64_t orders) {
    CHECK_OK(covey_set(comm, "allreduce.algorithm", "native"));
    CHECK_OK(covey_set(comm, "bcast.algorithm", "native"));
    for (uint64_t order = 0; order < orders; order++) {
        covey_comm *part;
        CHECK_OK(covey_split(comm, 0, (int)(drawn(order, 0, (uint64_t)covey_rank(comm)) % 1000), &part));
        CHECK_OK(sum_natively(part));
        CHECK_OK(covey_comm_free(part));
    }
    return COVEY_OK;
}

RANK_TEST_FROM(2, native_collectives_work_on_other_groups) {
    return sum_in_orders(comm, 3);
}

/* Each rank is in 48 ordered groups of 2 to 4, which is more than the MPI engine keeps communicators for. */
LARGE_RANK_TEST(native_collectives_go_on_past_the_cap_on_groups) {
    for (int left_out = 0; left_out < 16; left_out++) {
        covey_comm *part;
        CHECK_OK(covey_split(comm, left_out >> covey_rank(comm) & 1 ? -1 : 0, 0, &part));
        if (covey_size(part) >= 2)
            CHECK_OK(sum_in_orders(part, covey_size(part) == 4 ? 150 : 30));
    }
    return COVEY_OK;
}

/* These use the embedded engine, whatever the build. */
#if !CV_HAS_MPI
static int try_all(covey_comm *comm, void *arg) {
    COVEY_TRY(try_moves(comm, arg));
    return try_reductions(comm, arg);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST(every_algorithm_works_on_1_to_17_ranks) {
    for (int ranks = 1; ranks <= 17; ranks++)
        if (ranks > 3 && ranks != 5 && ranks != 8) /* those run as tests on ranks */
            assert_ok(covey_run_threads(ranks, try_all, NULL));
}

TEST(every_algorithm_works_on_100_ranks) {
    assert_ok(covey_run_threads(100, try_all, NULL));
}
#endif

TEST(every_algorithm_works_in_seeded_orders) {
    static const char *const seeds[] = {"1", "2", "3"};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(setenv("COVEY_SEED", seeds[i], 1), 0);
        const int code = covey_run_threads(4 + i, try_all, NULL);
        assert_int_equal(unsetenv("COVEY_SEED"), 0);
        assert_ok(code);
    }
}
#endif
