/* Values of every size arrive whole, by every path. */
#include "support/pattern.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

typedef struct holder {
    char *name;
    size_t size;
    uint8_t *bytes;
} holder;

COVEY_STRUCT(holder, COVEY_STRING(name), COVEY_ARRAY(uint8_t, bytes, size));

/* Each rank sends to the next, to a future that was posted with no hint of the size. */
static int pass_around(covey_comm *comm, size_t size) {
    uint8_t *sent = pattern_make(size, size + (size_t)covey_rank(comm)), *got;
    size_t count;
    covey_future *future;
    covey_status status;
    CHECK_OK(covey_irecv(comm, COVEY_ANY_SOURCE, 5, COVEY_VECTOR(uint8_t, &got, &count), &future));
    CHECK_OK(covey_send(comm, next_rank(comm), 5, COVEY_MANY(uint8_t, sent, size)));
    free(sent);
    CHECK_OK(covey_wait(&future, &status));
    CHECK(future == NULL && status.source == previous_rank(comm) && status.tag == 5 &&
          status.error == COVEY_OK);
    CHECK_EQUAL(status.count, size);
    CHECK_EQUAL(count, size);
    CHECK(pattern_holds(got, size, size + (size_t)previous_rank(comm)));
    free(got);
    return COVEY_OK;
}

RANK_TEST(a_future_with_no_size_hint_takes_any_size) {
    const size_t sizes[] = {0, 1, 64, 65, 32 * KIB - 1, 32 * KIB, 32 * KIB + 1, MIB, MIB + 1};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        COVEY_TRY(pass_around(comm, sizes[i]));
    for (size_t size = 3960; size < 4040; size++)
        COVEY_TRY(pass_around(comm, size));
    return pass_around(comm, covey_size(comm) == 2 ? 64 * MIB : 2 * MIB);
}

RANK_TEST(values_travel_in_pieces_of_any_limit) {
    const char *const limits[] = {"1", "7", "100", "4096"};
    const size_t sizes[] = {0, 1, 7, 99, 100, 101, 801};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        /* Ranks need not agree on it. */
        CHECK_OK(covey_set(comm, "piece.limit", limits[(i + (size_t)covey_rank(comm)) % 4]));
        for (size_t j = 0; j < sizeof sizes / sizeof *sizes; j++)
            COVEY_TRY(pass_around(comm, sizes[j]));
    }
    CHECK_OK(covey_set(comm, "piece.limit", "4096"));
    return pass_around(comm, 100 * KIB + 17);
}

RANK_TEST(both_ranks_post_a_receive_and_make_a_large_blocking_send) {
    return pass_around(comm, covey_size(comm) <= 3 ? 16 * MIB : 2 * MIB);
}

static int send_then_receive(covey_comm *comm, size_t size) {
    holder sent = {"first", size, pattern_make(size, (size_t)covey_rank(comm))}, got;
    CHECK_OK(covey_send(comm, next_rank(comm), 0, COVEY_ONE(holder, &sent)));
    CHECK_OK(covey_send(comm, next_rank(comm), 1, COVEY_MANY(uint8_t, sent.bytes, size)));
    CHECK_OK(covey_recv(comm, previous_rank(comm), 1, COVEY_MANY(uint8_t, sent.bytes, size), NULL));
    CHECK_OK(covey_recv(comm, previous_rank(comm), 0, COVEY_ONE(holder, &got), NULL));
    CHECK(got.size == size && strcmp(got.name, "first") == 0);
    CHECK(pattern_holds(got.bytes, size, (size_t)previous_rank(comm)));
    CHECK(pattern_holds(sent.bytes, size, (size_t)previous_rank(comm)));
    free(sent.bytes);
    return covey_free(COVEY_ONE(holder, &got));
}

RANK_TEST(ranks_that_all_send_before_they_receive_do_not_deadlock) {
    for (size_t size = 1; size <= 4 * MIB; size *= 8)
        COVEY_TRY(send_then_receive(comm, size));
    return COVEY_OK;
}

RANK_TEST(an_input_may_be_overwritten_and_freed_right_after_isend) {
    const size_t size = covey_size(comm) <= 3 ? 8 * MIB : 2 * MIB;
    holder sent = {strdup("kept"), size, pattern_make(size, 3)}, got;
    covey_future *futures[2];
    CHECK_OK(covey_isend(comm, next_rank(comm), 0, COVEY_ONE(holder, &sent), &futures[0]));
    CHECK_OK(covey_isend(comm, next_rank(comm), 0, COVEY_MANY(uint8_t, sent.bytes, size), &futures[1]));
    memset(sent.bytes, 0, size);
    CHECK_OK(covey_free(COVEY_ONE(holder, &sent)));
    test_sleep(0.01);
    CHECK_OK(covey_recv(comm, previous_rank(comm), 0, COVEY_ONE(holder, &got), NULL));
    CHECK(strcmp(got.name, "kept") == 0 && pattern_holds(got.bytes, size, 3));
    memset(got.bytes, 0, size);
    CHECK_OK(covey_recv(comm, previous_rank(comm), 0, COVEY_MANY(uint8_t, got.bytes, size), NULL));
    CHECK(pattern_holds(got.bytes, size, 3));
    covey_free(COVEY_ONE(holder, &got));
    return covey_wait_all(2, futures, NULL);
}

RANK_TEST(empty_arrays_null_strings_and_empty_strings_arrive_as_themselves) {
    const holder sent[2] = {{NULL, 0, NULL}, {"", 0, NULL}};
    holder got[2];
    CHECK_OK(covey_sendrecv(comm, next_rank(comm), 0, COVEY_MANY(holder, sent, 2), previous_rank(comm), 0,
                            COVEY_MANY(holder, got, 2), NULL));
    CHECK(got[0].name == NULL && got[0].size == 0 && got[0].bytes == NULL);
    CHECK(got[1].name && got[1].name[0] == '\0' && got[1].size == 0);
    return covey_free(COVEY_MANY(holder, got, 2));
}

/* The sizes of so many blocks do not fit one packet. */
RANK_TEST(a_value_may_hold_hundreds_of_large_arrays) {
    enum { COUNT = 600, SIZE = 64 * KIB };
    if (covey_rank(comm) != 0 && covey_rank(comm) != last_rank(comm))
        return COVEY_OK;
    holder sent[COUNT], got[COUNT];
    uint8_t *bytes = pattern_make(SIZE + COUNT, 1);
    for (size_t i = 0; i < COUNT; i++)
        sent[i] = (holder){NULL, SIZE + i, bytes};
    const bool is_first = covey_rank(comm) == 0, is_last = covey_rank(comm) == last_rank(comm);
    CHECK_OK(covey_sendrecv(comm, is_first ? last_rank(comm) : COVEY_NO_RANK, 0,
                            COVEY_MANY(holder, sent, COUNT), is_last ? 0 : COVEY_NO_RANK, 0,
                            COVEY_MANY(holder, got, COUNT), NULL));
    for (size_t i = 0; is_last && i < COUNT; i++)
        CHECK(got[i].size == SIZE + i && pattern_holds(got[i].bytes, got[i].size, 1));
    free(bytes);
    return covey_free(COVEY_MANY(holder, got, COUNT));
}

RANK_TEST(a_synchronous_send_of_many_pieces_meets_a_probe_and_then_a_receive) {
    const size_t size = 200 * KIB + 3;
    uint8_t *sent = pattern_make(size, 9), *got = pattern_make(size, 0);
    covey_future *future;
    covey_status status;
    CHECK_OK(covey_set(comm, "piece.limit", "5000"));
    CHECK_OK(covey_issend(comm, next_rank(comm), 8, covey_borrow(COVEY_MANY(uint8_t, sent, size)), &future));
    CHECK_OK(covey_probe(comm, COVEY_ANY_SOURCE, COVEY_ANY_TAG, &status));
    CHECK(status.count == size && status.tag == 8 && status.source == previous_rank(comm));
    CHECK(!covey_ready_within(future, 0.005));
    CHECK_OK(covey_barrier(comm));
    CHECK_OK(covey_recv(comm, status.source, status.tag, COVEY_MANY(uint8_t, got, size), NULL));
    CHECK_OK(covey_wait(&future, NULL));
    CHECK(pattern_holds(got, size, 9));
    free(sent);
    free(got);
    return COVEY_OK;
}

RANK_TEST(sendrecv_may_replace_its_input) {
    for (size_t size = 8; size <= (size_t)2 * MIB; size *= 64) {
        uint8_t *bytes = pattern_make(size, (size_t)covey_rank(comm));
        const covey_data data = COVEY_MANY(uint8_t, bytes, size);
        CHECK_OK(covey_sendrecv(comm, next_rank(comm), 0, data, previous_rank(comm), 0, data, NULL));
        CHECK(pattern_holds(bytes, size, (size_t)previous_rank(comm)));
        free(bytes);
    }
    return COVEY_OK;
}

/* Transfers in flight at once outnumber the tags that a pair of ranks has, and are received backwards. */
static int reuse_tags(covey_comm *comm, size_t rounds) {
    enum { AT_ONCE = 200, WORDS = 24 };
    CHECK_OK(covey_set(comm, "piece.limit", "192"));
    for (size_t round = 0; round < rounds; round++) {
        covey_future *futures[2 * AT_ONCE];
        size_t got[AT_ONCE][WORDS];
        for (int i = 0; i < AT_ONCE; i++) {
            const size_t sent[WORDS] = {round, [WORDS - 1] = (size_t)i};
            CHECK_OK(covey_isend(comm, next_rank(comm), i, COVEY_MANY(size_t, sent, WORDS), &futures[i]));
        }
        for (int i = AT_ONCE; i-- > 0;)
            CHECK_OK(covey_irecv(comm, previous_rank(comm), i, COVEY_MANY(size_t, got[i], WORDS),
                                 &futures[AT_ONCE + i]));
        CHECK_OK(covey_wait_all((size_t)2 * AT_ONCE, futures, NULL));
        for (size_t i = 0; i < AT_ONCE; i++)
            CHECK(got[i][0] == round && got[i][WORDS - 1] == i);
    }
    return COVEY_OK;
}

RANK_TEST(transfers_reuse_a_few_tags_without_a_mix_up) {
    return reuse_tags(comm, 5);
}

LARGE_RANK_TEST(a_million_transfers_reuse_a_few_tags_without_a_mix_up) {
    return reuse_tags(comm, 5000);
}

LARGE_RANK_TEST(a_struct_with_more_than_two_gibibytes_is_sent_whole) {
    const size_t size = ((size_t)1 << 31) + 17;
    holder value = {0};
    if (covey_rank(comm) == 0) {
        value = (holder){strdup("vast"), size, pattern_make(size, 4)};
        CHECK_OK(covey_send(comm, 1, 0, COVEY_ONE(holder, &value)));
        CHECK_OK(covey_set(comm, "piece.limit", "2147483647"));
        CHECK_OK(covey_send(comm, 1, 0, COVEY_MANY(uint8_t, value.bytes, size)));
    } else if (covey_rank(comm) == 1) {
        CHECK_OK(covey_recv(comm, 0, 0, COVEY_ONE(holder, &value), NULL));
        CHECK(value.size == size && pattern_holds(value.bytes, size, 4));
        memset(value.bytes, 0, size);
        CHECK_OK(covey_recv(comm, 0, 0, COVEY_MANY(uint8_t, value.bytes, size), NULL));
        CHECK(pattern_holds(value.bytes, size, 4));
    }
    return covey_free(COVEY_ONE(holder, &value));
}
