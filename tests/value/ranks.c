/* Values between ranks. */
#include "station.h"
#include "support/pattern.h"
#include "zoo.h"

enum { MANY = 6000 };

RANK_TEST(every_kind_of_field_travels) {
    zoo sent = make_zoo(), got;
    covey_arena *arena;
    CHECK_OK(covey_arena_create(&arena));
    const covey_data outputs[] = {COVEY_ONE(zoo, &got), covey_in_arena(COVEY_ONE(zoo, &got), arena)};
    for (size_t i = 0; i < 2; i++) {
        CHECK_OK(covey_send(comm, next_rank(comm), 0, COVEY_ONE(zoo, &sent)));
        CHECK_OK(covey_recv(comm, previous_rank(comm), 0, outputs[i], NULL));
        CHECK(is_zoo(&got));
        CHECK_OK(covey_free(outputs[i]));
    }
    covey_future *future;
    CHECK_OK(covey_isend(comm, next_rank(comm), 0, COVEY_ONE(zoo, &sent), &future));
    CHECK_OK(covey_free(COVEY_ONE(zoo, &sent)));
    CHECK_OK(covey_recv(comm, previous_rank(comm), 0, outputs[1], NULL));
    CHECK(is_zoo(&got));
    covey_arena_free(arena);
    return covey_wait(&future, NULL);
}

RANK_TEST(single_records_of_any_size_travel) {
    static const int sizes[] = {0, 1, 900, 980, 990, 1000, 16383, 16384, 300000};
    for (int i = 0; i < (int)(sizeof sizes / sizeof *sizes); i++) {
        station sent = make_station(i, sizes[i]), got;
        covey_status status;
        CHECK_OK(covey_send(comm, next_rank(comm), i, COVEY_ONE(station, &sent)));
        CHECK_OK(covey_recv(comm, COVEY_ANY_SOURCE, i, COVEY_ONE(station, &got), &status));
        CHECK(is_station(&got, i, sizes[i]) && status.source == previous_rank(comm) && status.count == 1);
        CHECK_OK(covey_free(COVEY_ONE(station, &sent)));
        CHECK_OK(covey_free(COVEY_ONE(station, &got)));
    }
    return COVEY_OK;
}

/* Enough for a blocking send to encode them while their first pieces travel. */
static station *make_many(void) {
    station *stations = malloc(MANY * sizeof *stations);
    for (int i = 0; i < MANY; i++)
        stations[i] = make_station(i, i % 40);
    free(stations[77].name);
    stations[77].name = memset(calloc(20001, 1), 'n', 20000);
    free(stations[78].name);
    stations[78].name = NULL;
    return stations;
}

static int pass_many(covey_comm *comm, covey_data sent, bool is_awaited) {
    station *got;
    size_t count;
    const covey_data output = COVEY_VECTOR(station, &got, &count);
    covey_future *future = NULL;
    if (is_awaited)
        CHECK_OK(covey_irecv(comm, previous_rank(comm), 0, output, &future));
    CHECK_OK((is_awaited ? covey_ssend : covey_send)(comm, next_rank(comm), 0, sent));
    CHECK_OK(is_awaited ? covey_wait(&future, NULL) : covey_recv(comm, previous_rank(comm), 0, output, NULL));
    CHECK(covey_equal(sent, output) && is_station(&got[MANY - 1], MANY - 1, (MANY - 1) % 40));
    return covey_free(output);
}

RANK_TEST(many_records_travel_while_they_are_encoded) {
    station *sent = make_many();
    size_t count = MANY;
    const covey_data input = COVEY_VECTOR(station, &sent, &count);
    COVEY_TRY(pass_many(comm, input, true));
    COVEY_TRY(pass_many(comm, input, false));
    CHECK_OK(covey_set(comm, "piece.limit", "10001"));
    COVEY_TRY(pass_many(comm, input, true));

    CHECK_OK(covey_send(comm, next_rank(comm), 1, input));
    CHECK_OK(covey_recv(comm, previous_rank(comm), 1, COVEY_NONE, NULL));
    sent[MANY - 2].sample_count *= -1;
    CHECK_ERROR(covey_send(comm, next_rank(comm), 0, input), COVEY_ERR_ARGUMENT, "station[5998].samples");
    return covey_free(input);
}

static int fail_amid_many(covey_comm *comm, void *sent) {
    if (covey_rank(comm) == 0)
        return covey_send(comm, 1, 0, COVEY_MANY(station, sent, MANY));
    if (covey_rank(comm) > 1)
        return COVEY_OK;
    station *got;
    size_t count;
    covey_future *future;
    COVEY_TRY(covey_probe(comm, 0, 0, NULL));
    COVEY_TRY(covey_irecv(comm, 0, 0, COVEY_VECTOR(station, &got, &count), &future));
    return covey_fail(comm, "gave up halfway");
}

RANK_TEST_FROM(2, a_guard_may_fail_while_records_are_encoded) {
    station *sent = make_many();
    for (int i = 0; i < 3; i++)
        CHECK_ERROR(covey_guard(comm, fail_amid_many, sent), COVEY_ERR_FAILED, "gave up halfway");
    return covey_free(COVEY_VECTOR(station, &sent, &(size_t){MANY}));
}

typedef struct {
    char *name;
} nameplate;
COVEY_STRUCT(nameplate, COVEY_STRING(name));

RANK_TEST(another_type_is_refused_and_stays_queued) {
    station it = {"north", {0}, 0, NULL};
    nameplate plate;
    CHECK_OK(covey_send(comm, next_rank(comm), 0, COVEY_ONE(station, &it)));
    CHECK_ERROR(covey_recv(comm, previous_rank(comm), 0, COVEY_ONE(nameplate, &plate), NULL), COVEY_ERR_TYPE,
                "nameplate.position is double[3] there, but missing here");
    CHECK_OK(covey_recv(comm, previous_rank(comm), 0, COVEY_ONE(station, &it), NULL));
    CHECK(!plate.name && strcmp(it.name, "north") == 0);
    return covey_free(COVEY_ONE(station, &it));
}
