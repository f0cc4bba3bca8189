/* Transposes against the index formulas. */
#include "array/matrix.h"

static int check_random(covey_comm *comm, uint64_t seed, int count, size_t most_bytes) {
    for (int i = 0; i < count; i++) {
        const matrix whole = matrix_random(&seed, covey_size(comm), most_bytes);
        COVEY_TRY(set_at_random(comm, &seed));
        COVEY_TRY(matrix_check(comm, &whole));
    }
    return COVEY_OK;
}

RANK_TEST(small_random_transposes_follow_the_formulas) {
    return check_random(comm, 1 + (uint64_t)covey_size(comm), 60, 20000);
}

RANK_TEST(random_transposes_of_many_tiles_follow_the_formulas) {
    return check_random(comm, 100 + (uint64_t)covey_size(comm), 16, 2 << 20);
}

static int check_a_few(covey_comm *comm, void *seed) {
    return check_random(comm, *(const uint64_t *)seed, 12, 300000);
}

TEST(random_transposes_follow_the_formulas_at_1_to_17_ranks) {
    for (uint64_t ranks = 1; ranks <= 17; ranks++)
        assert_ok(covey_run_threads((int)ranks, check_a_few, &ranks));
}

static int check_many(covey_comm *comm, void *seed) {
    COVEY_TRY(check_random(comm, *(const uint64_t *)seed + 1000, 300, 100000));
    return check_random(comm, *(const uint64_t *)seed + 2000, 40, 24 << 20);
}

LARGE_TEST(many_random_transposes_follow_the_formulas_at_1_to_17_ranks) {
    for (uint64_t ranks = 1; ranks <= 17; ranks++)
        assert_ok(covey_run_threads((int)ranks, check_many, &ranks));
}
