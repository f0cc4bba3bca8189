/* Bad input and failures: the guard fails with the cause, no rank hangs, and none gets a short result. */
#include "collective/items.h"

enum { MOST_RANKS = 8, MANY = 50000 };

typedef enum mistake {
    BAD_ROOT,
    DIFFERENT_ROOTS,
    BAD_COUNTS,
    NEGATIVE_COUNT,
    BAD_DESTINATION,
    NO_DESTINATIONS,
    DIFFERENT_TYPES,
    DIFFERENT_LARGE_TYPES,
    SHORT_OUTPUT,
    SHORT_LARGE_OUTPUT,
    CONST_OUTPUT,
    OVERLAP,
    BAD_VALUE,
    DIFFERENT_ALGORITHMS,
    DIFFERENT_OPS,
    DIFFERENT_COUNTS,
    DIFFERENT_LARGE_COUNTS,
    DIFFERENT_SHAPES,
    DIFFERENT_REDUCED_TYPES,
    BAD_OP,
    OP_ON_STRINGS,
    OP_ON_REALS,
    UNTYPED,
    FAILING_OP,
    NO_FUTURE,
    MISTAKES
} mistake;

static const struct {
    int code;
    const char *words;
} outcomes[MISTAKES] = {
    [BAD_ROOT] = {COVEY_ERR_ARGUMENT, "the root is -1, but ranks run from 0"},
    [DIFFERENT_ROOTS] = {COVEY_ERR_MISMATCH, "covey_bcast #1 (root"},
    [BAD_COUNTS] = {COVEY_ERR_COUNT, "the counts add up to 1, but the input has 9 × int"},
    [NEGATIVE_COUNT] = {COVEY_ERR_COUNT, "the count for rank 0 is -1"},
    [BAD_DESTINATION] = {COVEY_ERR_ARGUMENT, "the destination of item 1 is 99"},
    [NO_DESTINATIONS] = {COVEY_ERR_ARGUMENT, "destinations of 1 items are NULL"},
    [DIFFERENT_TYPES] = {COVEY_ERR_TYPE, "rank 1 sent 1 × float"},
    [DIFFERENT_LARGE_TYPES] = {COVEY_ERR_TYPE, "rank 0 sent 50000 × "},
    [SHORT_OUTPUT] = {COVEY_ERR_COUNT, "but the output holds at most 1"},
    [SHORT_LARGE_OUTPUT] = {COVEY_ERR_COUNT, "the result is 50000 × int, but the output holds 49999"},
    [CONST_OUTPUT] = {COVEY_ERR_ARGUMENT, "is const"},
    [OVERLAP] = {COVEY_ERR_ARGUMENT, "overlaps the output"},
    [BAD_VALUE] = {COVEY_ERR_ARGUMENT, "samples"},
    [DIFFERENT_ALGORITHMS] = {COVEY_ERR_MISMATCH, "with another algorithm"},
    [DIFFERENT_OPS] = {COVEY_ERR_MISMATCH, "with COVEY_MAX"},
    [DIFFERENT_COUNTS] = {COVEY_ERR_COUNT, "the counts differ"},
    [DIFFERENT_LARGE_COUNTS] = {COVEY_ERR_COUNT, "the counts differ"},
    [DIFFERENT_SHAPES] = {COVEY_ERR_COUNT, "in one value and"},
    [DIFFERENT_REDUCED_TYPES] = {COVEY_ERR_TYPE, "sent 1 × "},
    [BAD_OP] = {COVEY_ERR_ARGUMENT, "the operation is not"},
    [OP_ON_STRINGS] = {COVEY_ERR_ARGUMENT, "COVEY_SUM cannot combine record: record.name is a string"},
    [OP_ON_REALS] = {COVEY_ERR_ARGUMENT, "COVEY_BITWISE_OR cannot combine float"},
    [UNTYPED] = {COVEY_ERR_ARGUMENT, "the input has no type"},
    [FAILING_OP] = {COVEY_ERR_FAILED, "the custom operation"},
    [NO_FUTURE] = {COVEY_ERR_ARGUMENT, "the place for the future is NULL"},
};

typedef struct series {
    int count;
    float *values;
} series;
COVEY_STRUCT(series, COVEY_ARRAY(float, values, count));

typedef struct trial {
    mistake what;
    int *in, *out; /* MANY of each */
} trial;

static int refuse_to_combine(void *left, const void *right, void *arg) {
    (void)left, (void)right, (void)arg;
    return 7;
}

/* Rank 1 is the one that errs, where one is enough. */
static int err_in_moving(covey_comm *comm, const trial *it, bool errs) {
    size_t counts[MOST_RANKS] = {1}, count;
    const covey_data one = COVEY_ONE(int, it->in), all = COVEY_UP_TO(int, it->out, MANY, &count);
    const int size = covey_size(comm);
    switch (it->what) {
    case BAD_ROOT:
        return covey_gather(comm, errs ? -1 : 0, one, all);
    case DIFFERENT_ROOTS:
        return covey_bcast(comm, errs, one);
    case NEGATIVE_COUNT:
        counts[0] = SIZE_MAX, counts[1] = 10;
        return covey_scatter(comm, 1, covey_counts(COVEY_MANY(int, it->in, 9), counts), all);
    case BAD_COUNTS:
        return covey_alltoall(comm, covey_counts(COVEY_MANY(int, it->in, errs ? 9 : 1), counts), all);
    case BAD_DESTINATION:
        return covey_shuffle(comm, COVEY_MANY(int, it->in, 2), (const int[]){0, errs ? 99 : 1}, all);
    case NO_DESTINATIONS:
        return covey_shuffle(comm, COVEY_MANY(int, it->in, errs), NULL, all);
    case DIFFERENT_TYPES:
        return covey_gather(comm, 0, errs ? COVEY_ONE(float, &(float){1}) : one, all);
    case DIFFERENT_LARGE_TYPES:
        COVEY_TRY(covey_set(comm, "bcast.algorithm", "native"));
        return covey_bcast(comm, 0,
                           errs ? COVEY_MANY(float, (void *)it->in, MANY) : COVEY_MANY(int, it->in, MANY));
    case SHORT_OUTPUT:
        return covey_allgather(comm, one, errs ? COVEY_UP_TO(int, it->out, 1, &count) : all);
    case CONST_OUTPUT:
        return covey_allgather(comm, one, COVEY_MANY(int, (const int *)it->out, size));
    case OVERLAP:
        return covey_allgather(comm, COVEY_ONE(int, it->out), COVEY_MANY(int, it->out, size));
    case BAD_VALUE:
        return covey_gather(comm, 0, COVEY_ONE(record, &(record){NULL, errs ? -3 : 0, NULL}), COVEY_NONE);
    case DIFFERENT_ALGORITHMS:
        COVEY_TRY(covey_set(comm, "alltoall.algorithm", errs ? "bruck" : "pairwise"));
        return covey_alltoall(comm, one, all);
    default:
        return covey_iallgather(comm, one, all, NULL);
    }
}

static int err_in_reducing(covey_comm *comm, const trial *it, bool errs) {
    size_t count;
    float reals[2] = {0};
    const covey_data one = COVEY_ONE(int, it->in), all = COVEY_UP_TO(int, it->out, MANY, &count);
    switch (it->what) {
    case SHORT_LARGE_OUTPUT:
        return covey_allreduce(comm, COVEY_SUM, COVEY_MANY(int, it->in, MANY),
                               COVEY_MANY(int, it->out, MANY - errs));
    case DIFFERENT_OPS:
        return covey_allreduce(comm, errs ? COVEY_MAX : COVEY_SUM, one, all);
    case DIFFERENT_COUNTS:
        return covey_allreduce(comm, COVEY_SUM, COVEY_MANY(int, it->in, errs ? MANY : 1), all);
    case DIFFERENT_LARGE_COUNTS:
        return covey_reduce(comm, 0, COVEY_SUM, COVEY_MANY(int, it->in, MANY - errs), all);
    case DIFFERENT_SHAPES:
        return covey_total(comm, COVEY_EXACT_SUM, COVEY_ONE(series, &(series){1 + errs, reals}), COVEY_NONE);
    case DIFFERENT_REDUCED_TYPES:
        return covey_scan(comm, COVEY_SUM, errs ? COVEY_ONE(float, reals) : one, COVEY_NONE);
    case BAD_OP:
        return covey_allreduce(comm, (covey_op){0}, one, all);
    case OP_ON_STRINGS:
        return covey_total(comm, COVEY_SUM, COVEY_ONE(record, &(record){0}), COVEY_NONE);
    case OP_ON_REALS:
        return covey_allreduce(comm, COVEY_BITWISE_OR, COVEY_ONE(float, reals), COVEY_ONE(float, reals));
    case UNTYPED:
        return covey_reduce(comm, 0, COVEY_SUM, errs ? COVEY_NONE : one, COVEY_NONE);
    default:
        return covey_exscan(comm, covey_custom_op(refuse_to_combine, NULL), one, all);
    }
}

static int err(covey_comm *comm, void *arg) {
    const trial *it = arg;
    const bool reduces =
        it->what == SHORT_LARGE_OUTPUT || (it->what >= DIFFERENT_OPS && it->what <= FAILING_OP);
    return (reduces ? err_in_reducing : err_in_moving)(comm, it, covey_rank(comm) == 1);
}

RANK_TEST_FROM(2, bad_input_fails_the_guard_with_its_cause) {
    int *numbers = calloc(2 * (size_t)MANY, sizeof(int));
    CHECK(numbers);
    CHECK_OK(covey_set(comm, "log.level", "off"));
    for (mistake what = BAD_ROOT; what < MISTAKES; what++)
        CHECK_ERROR(covey_guard(comm, err, &(trial){what, numbers, numbers + MANY}), outcomes[what].code,
                    outcomes[what].words);
    free(numbers);
    return covey_barrier(comm);
}

TEST(a_null_communicator_is_refused) {
    int number = 1, *vector = &number;
    size_t count = 1;
    covey_future *future;
    assert_error(covey_bcast(NULL, 0, COVEY_ONE(int, &number)), COVEY_ERR_ARGUMENT,
                 "covey_bcast: the communicator is NULL");
    assert_error(
        covey_itotal(NULL, COVEY_SUM, COVEY_ONE(int, &number), COVEY_VECTOR(int, &vector, &count), &future),
        COVEY_ERR_ARGUMENT, "the communicator is NULL");
    assert_true(!future && !vector && count == 0);
}

static int reduce_while_one_fails(covey_comm *comm, void *arg) {
    list *items = arg;
    if (covey_rank(comm) == last_rank(comm))
        return covey_fail(comm, "cannot open the file");
    CHECK_ERROR(covey_allreduce(comm, COVEY_SUM, list_data(items), list_data(items)), COVEY_ERR_REMOTE,
                "cannot open the file");
    return COVEY_OK;
}

RANK_TEST_FROM(2, all_return_when_one_rank_fails_before_a_reduction) {
    static const size_t counts[] = {1, 20000, 200000};
    for (size_t i = 0; i < 3; i++) {
        list items = {.kind = WORDS};
        list_append(&items, 0, counts[i]);
        CHECK_ERROR(covey_guard(comm, reduce_while_one_fails, &items), COVEY_ERR_FAILED,
                    "cannot open the file");
        CHECK_EQUAL(items.count, counts[i]);
        free(items.first);
    }
    return COVEY_OK;
}

static int broadcast_without_memory(covey_comm *comm, void *arg) {
    list *items = arg;
    if (covey_rank(comm) == 0)
        test_limit_allocations(100000);
    const int code = covey_bcast(comm, 0, list_data(items));
    test_limit_allocations(SIZE_MAX);
    CHECK_ERROR(code, covey_rank(comm) == 0 ? COVEY_ERR_MEMORY : COVEY_ERR_REMOTE, "out of memory");
    return COVEY_OK;
}

RANK_TEST_FROM(2, the_receivers_get_an_error_when_the_root_runs_out_of_memory) {
    list items = {.kind = PADDED};
    list_append(&items, 0, covey_rank(comm) == 0 ? MANY : 0);
    CHECK_ERROR(covey_guard(comm, broadcast_without_memory, &items), COVEY_ERR_MEMORY,
                "covey_bcast on rank 0");
    CHECK_EQUAL(items.count, covey_rank(comm) == 0 ? MANY : 0);
    return covey_free(list_data(&items));
}

typedef struct sweep {
    int call;
    long successes;
    bool struck;
} sweep;

static int keep_left(void *left, const void *right, void *arg) {
    (void)left, (void)right, (void)arg;
    return COVEY_OK;
}

static int call_in_place(covey_comm *comm, int call, covey_data data) {
    static const int destinations[6] = {0, 1, 0, 1, 1, 0};
    covey_future *future;
    switch (call) {
    case 0:
        return covey_alltoall(comm, data, data);
    case 1:
        return covey_allgather(comm, data, data);
    case 2:
        return IN_FORM(COPYING, &future, shuffle, comm, data, destinations, data);
    case 3:
        return covey_gather(comm, 1, data, data);
    case 4:
        return covey_allreduce(comm, covey_custom_op(keep_left, NULL), data, data);
    case 5:
        return covey_total(comm, covey_custom_op(keep_left, NULL), data, data);
    default:
        return IN_FORM(COPYING, &future, allreduce, comm, COVEY_EXACT_SUM, data, data);
    }
}

static int fail_an_allocation(covey_comm *comm, void *arg) {
    sweep *it = arg;
    list items = {.kind = it->call == 6 ? WORDS : RECORDS}, before = items;
    list_append(&items, 1, 6);
    list_append(&before, 1, 6);
    test_fail_allocation(covey_rank(comm) == 1 ? it->successes : -1);
    const int code = call_in_place(comm, it->call, list_data(&items));
    it->struck = test_allocation_failed();
    const bool is_kept =
        code == COVEY_OK || it->call == 6 || covey_equal(list_data(&items), list_data(&before));
    covey_free(list_data(&items));
    covey_free(list_data(&before));
    CHECK(is_kept);
    return COVEY_OK;
}

static int sweep_allocations(covey_comm *comm, void *arg) {
    CHECK_OK(covey_set(comm, "bundle.limit", arg));
    CHECK_OK(covey_set(comm, "alltoall.algorithm", "bruck"));
    CHECK_OK(covey_set(comm, "gather.algorithm", "binomial"));
    for (int call = 0; call < 7; call++)
        for (sweep it = {call, 0, true}; it.struck; it.successes++) {
            const int code = covey_guard(comm, fail_an_allocation, &it);
            CHECK_OK(covey_bcast(comm, 1, COVEY_ONE(bool, &it.struck)));
            CHECK(code == COVEY_OK || (code == COVEY_ERR_MEMORY && it.struck));
        }
    return COVEY_OK;
}

TEST(any_allocation_may_fail_and_the_input_in_place_is_kept) {
    assert_ok(covey_run_threads(3, sweep_allocations, "0"));
    assert_ok(covey_run_threads(3, sweep_allocations, "1"));
}
