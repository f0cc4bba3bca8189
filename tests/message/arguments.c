/* Bad input to a point-to-point call is named, and fails nothing else. */
#include "support/pattern.h"

RANK_TEST(ranks_and_tags_out_of_range_are_named) {
    int value = 0;
    const covey_data one = COVEY_ONE(int, &value);
    char expected[128];
    snprintf(expected, sizeof expected,
             "covey_send on rank %d: the destination is %d, but ranks run from 0 to %d", covey_rank(comm),
             covey_size(comm), last_rank(comm));
    CHECK_ERROR(covey_send(comm, covey_size(comm), 0, one), COVEY_ERR_ARGUMENT, expected);
    CHECK_ERROR(covey_ssend(comm, COVEY_ANY_SOURCE, 0, one), COVEY_ERR_ARGUMENT, "the destination is -1");
    CHECK_ERROR(covey_rsend(comm, 0, COVEY_ANY_TAG, one), COVEY_ERR_ARGUMENT, "the tag is");
    CHECK_ERROR(covey_send(comm, 0, -9, one), COVEY_ERR_ARGUMENT, "the tag is -9");
    CHECK_ERROR(covey_recv(comm, -7, 0, one, NULL), COVEY_ERR_ARGUMENT, "the source is -7");
    CHECK_ERROR(covey_recv(comm, 0, -1, one, NULL), COVEY_ERR_ARGUMENT, "the tag is -1");
    CHECK_ERROR(covey_probe(comm, 99, 0, NULL), COVEY_ERR_ARGUMENT, "covey_probe on rank");
    CHECK_ERROR(covey_sendrecv(comm, 0, 0, one, 99, 0, one, NULL), COVEY_ERR_ARGUMENT, "the source is 99");
    covey_future *future = (covey_future *)&value;
    CHECK_ERROR(covey_isend(comm, 99, 0, one, &future), COVEY_ERR_ARGUMENT, "the destination is 99");
    CHECK(future == NULL);
    return covey_barrier(comm);
}

RANK_TEST(null_handles_and_const_outputs_are_named) {
    const int fixed = 0;
    int value = 0, *vector = &value;
    size_t count = 9, index;
    covey_status status;
    CHECK_ERROR(covey_send(NULL, 0, 0, COVEY_NONE), COVEY_ERR_ARGUMENT,
                "covey_send: the communicator is NULL");
    CHECK_ERROR(covey_recv(NULL, 0, 0, COVEY_VECTOR(int, &vector, &count), &status), COVEY_ERR_ARGUMENT,
                "covey_recv");
    CHECK(vector == NULL && count == 0 && status.error == COVEY_ERR_ARGUMENT);
    CHECK_ERROR(covey_irecv(comm, 0, 0, COVEY_NONE, NULL), COVEY_ERR_ARGUMENT, "the future is NULL");
    CHECK_ERROR(covey_recv(comm, 0, 0, COVEY_ONE(int, &fixed), NULL), COVEY_ERR_ARGUMENT, "const");
    CHECK_ERROR(covey_send(comm, 0, 0, COVEY_MANY(int, (int *)NULL, 3)), COVEY_ERR_ARGUMENT, "NULL");
    CHECK_ERROR(covey_wait_all(1, NULL, NULL), COVEY_ERR_ARGUMENT, "the array of futures is NULL");
    CHECK_ERROR(covey_wait_any(1, NULL, &index, NULL), COVEY_ERR_ARGUMENT, "the array of futures is NULL");
    CHECK_ERROR(covey_wait_any(0, NULL, NULL, NULL), COVEY_ERR_ARGUMENT, "the index is NULL");
    return covey_barrier(comm);
}

static int refuse_then_take(covey_comm *comm, size_t count, bool is_posted_first) {
    double *sent = calloc(count, sizeof *sent), *got = calloc(count + 1, sizeof *got);
    int64_t *others = (int64_t *)sent;
    size_t got_count = 7;
    covey_future *sending, *early = NULL;
    covey_status status;
    char expected[128];
    CHECK(sent && got);
    sent[count - 1] = 2.5;
    if (is_posted_first)
        CHECK_OK(covey_irecv(comm, previous_rank(comm), 0, COVEY_MANY(double, got, count + 1), &early));
    CHECK_OK(covey_barrier(comm));
    CHECK_OK(covey_isend(comm, next_rank(comm), 0, COVEY_MANY(double, sent, count), &sending));
    CHECK_EQUAL(covey_wait(&early, NULL), is_posted_first ? COVEY_ERR_COUNT : COVEY_OK);
    snprintf(expected, sizeof expected,
             "covey_recv on rank %d: rank %d sent %zu × double, but the output holds at most %zu",
             covey_rank(comm), previous_rank(comm), count, count - 1);
    CHECK_ERROR(
        covey_recv(comm, COVEY_ANY_SOURCE, 0, COVEY_UP_TO(double, got, count - 1, &got_count), &status),
        COVEY_ERR_COUNT, expected);
    CHECK(got_count == 0 && status.count == count && status.source == previous_rank(comm) &&
          status.error == COVEY_ERR_COUNT);
    CHECK_ERROR(covey_recv(comm, previous_rank(comm), 0, COVEY_VECTOR(int64_t, &others, &got_count), NULL),
                COVEY_ERR_TYPE, "double");
    CHECK(others == NULL && got_count == 0 && got[count - 1] == 0);
    CHECK_OK(covey_recv(comm, previous_rank(comm), 0, COVEY_MANY(double, got, count), NULL));
    CHECK(got[count - 1] == 2.5);
    free(sent);
    free(got);
    return covey_wait(&sending, NULL);
}

RANK_TEST(a_wrong_type_or_count_leaves_the_message_queued) {
    const size_t counts[] = {2, 2000, 200000};
    for (size_t i = 0; i < 6; i++)
        COVEY_TRY(refuse_then_take(comm, counts[i / 2], i % 2));
    return COVEY_OK;
}

RANK_TEST(no_rank_sends_and_receives_nothing) {
    int value = 3, *vector = &value;
    size_t count = 1;
    covey_status status;
    CHECK_OK(covey_ssend(comm, COVEY_NO_RANK, 0, COVEY_ONE(int, &value)));
    CHECK_OK(covey_recv(comm, COVEY_NO_RANK, 0, COVEY_ONE(int, &value), &status));
    CHECK(value == 3 && status.source == COVEY_NO_RANK && status.tag == COVEY_ANY_TAG && status.count == 0);
    CHECK_OK(covey_sendrecv(comm, COVEY_NO_RANK, 0, COVEY_NONE, COVEY_NO_RANK, 0,
                            COVEY_VECTOR(int, &vector, &count), NULL));
    CHECK(vector == NULL && count == 0);
    return covey_probe(comm, COVEY_NO_RANK, 0, NULL);
}

RANK_TEST(none_matches_any_type_and_discards_any_message) {
    for (size_t size = 1; size < 3000000; size *= 120) {
        uint8_t *bytes = pattern_make(size, 0);
        covey_status status;
        CHECK_OK(covey_sendrecv(comm, next_rank(comm), 0, COVEY_MANY(uint8_t, bytes, size),
                                previous_rank(comm), 0, COVEY_NONE, &status));
        CHECK_EQUAL(status.count, size);
        free(bytes);
    }
    double value, *vector = &value;
    size_t count = 1;
    CHECK_OK(covey_send(comm, next_rank(comm), 0, COVEY_NONE));
    CHECK_ERROR(covey_recv(comm, previous_rank(comm), 0, COVEY_ONE(double, &value), NULL), COVEY_ERR_COUNT,
                "no items");
    CHECK_OK(covey_recv(comm, previous_rank(comm), 0, COVEY_VECTOR(double, &vector, &count), NULL));
    CHECK(vector == NULL && count == 0);
    return COVEY_OK;
}

RANK_TEST(the_timeout_of_an_unmatched_receive_is_local) {
    covey_comm *hasty;
    covey_future *future;
    size_t index;
    int value = 0;
    CHECK_OK(covey_dup(comm, &hasty));
    CHECK_OK(covey_set(hasty, "timeout.seconds", "0.01"));
    CHECK_ERROR(covey_recv(hasty, previous_rank(comm), 4, COVEY_ONE(int, &value), NULL), COVEY_ERR_TIMEOUT,
                "tag 4 within 0.01 seconds");
    CHECK_OK(covey_irecv(hasty, COVEY_ANY_SOURCE, 4, COVEY_ONE(int, &value), &future));
    CHECK_ERROR(covey_wait_any(1, &future, &index, NULL), COVEY_ERR_TIMEOUT, "from any rank");
    CHECK_OK(covey_set(hasty, "timeout.seconds", "none"));
    CHECK_OK(covey_barrier(comm));
    CHECK_OK(covey_sendrecv(hasty, next_rank(comm), 4, COVEY_ONE(int, &(int){6}), previous_rank(comm), 4,
                            COVEY_ONE(int, &value), NULL));
    CHECK_EQUAL(value, 6);
    return COVEY_OK;
}
