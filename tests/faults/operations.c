/* The steps of the random programs. Item i of rank r's input is always value_of(r, i). */
#include "faults/program.h"

/* A wrong result is the test's failure; an error is only passed up. */
#define STEP(...)                                                                                            \
    do {                                                                                                     \
        const int step_code = (__VA_ARGS__);                                                                 \
        if (step_code != COVEY_OK)                                                                           \
            return step_code;                                                                                \
    } while (0)

typedef struct series {
    size_t count;
    int64_t *values;
} series;

COVEY_STRUCT(series, COVEY_ARRAY(int64_t, values, count));

static int64_t value_of(int rank, size_t index) {
    return (int64_t)index * 16 + rank;
}

static size_t draw(level *at, size_t bound) {
    return test_below(&at->seed, bound);
}

static int draw_rank(level *at) {
    return (int)draw(at, (size_t)covey_size(at->comm));
}

/* Fills the input with a drawn number of items, small enough that `copies` of them fit a buffer. */
static size_t fill(level *at, size_t copies) {
    const size_t counts[] = {0, 1, 7, 90, 600, 600, 3000, MOST_ITEMS};
    size_t count = counts[draw(at, 8)];
    count = count < MOST_ITEMS / copies ? count : MOST_ITEMS / copies;
    for (size_t i = 0; i < count * copies; i++)
        at->in[i] = value_of(covey_rank(at->comm), i);
    return count;
}

static bool holds(const int64_t *items, size_t count, int rank, size_t first) {
    for (size_t i = 0; i < count; i++)
        if (items[i] != value_of(rank, first + i))
            return false;
    return true;
}

static covey_data input(const level *at, size_t count) {
    return covey_borrow(COVEY_MANY(int64_t, at->in, count));
}

static covey_data output(const level *at, size_t count) {
    return covey_borrow(COVEY_MANY(int64_t, at->out, count));
}

/* The fault may strike while a future is pending. */
static int finish(level *at, covey_future **future) {
    if (*future)
        STEP(chance(at));
    return covey_wait(future, NULL);
}

#define EITHER_FORM(at, blocking, twin, ...)                                                                 \
    do {                                                                                                     \
        covey_future *future = NULL;                                                                         \
        STEP(draw(at, 2) ? blocking((at)->comm, __VA_ARGS__) : twin((at)->comm, __VA_ARGS__, &future));      \
        STEP(finish(at, &future));                                                                           \
    } while (0)

static int pass_with_futures(level *at) {
    covey_comm *comm = at->comm;
    const size_t count = fill(at, 1);
    covey_future *futures[2];
    size_t index;
    STEP((draw(at, 2) ? covey_isend : covey_issend)(comm, next_rank(comm), 1, input(at, count), &futures[0]));
    STEP(chance(at));
    STEP(covey_irecv(comm, previous_rank(comm), 1, output(at, count), &futures[1]));
    STEP(chance(at));
    STEP(covey_wait_any(2, futures, &index, NULL));
    STEP(covey_wait_all(2, futures, NULL));
    CHECK(holds(at->out, count, previous_rank(comm), 0));
    return COVEY_OK;
}

static int pass_a_struct(level *at) {
    covey_comm *comm = at->comm;
    const series sent = {fill(at, 1), at->in};
    series got;
    STEP(covey_send(comm, next_rank(comm), 2, COVEY_ONE(series, &sent)));
    STEP(chance(at));
    STEP(covey_probe(comm, previous_rank(comm), 2, NULL));
    STEP(covey_recv(comm, previous_rank(comm), 2, COVEY_ONE(series, &got), NULL));
    CHECK(got.count == sent.count && holds(got.values, got.count, previous_rank(comm), 0));
    return covey_free(COVEY_ONE(series, &got));
}

static int broadcast(level *at) {
    const size_t count = fill(at, 1);
    const int root = draw_rank(at);
    EITHER_FORM(at, covey_bcast, covey_ibcast, root, input(at, count));
    CHECK(holds(at->in, count, root, 0));
    return COVEY_OK;
}

static int scatter(level *at) {
    const size_t size = (size_t)covey_size(at->comm), count = fill(at, size);
    const int root = draw_rank(at);
    EITHER_FORM(at, covey_scatter, covey_iscatter, root, input(at, count * size), output(at, count));
    CHECK(holds(at->out, count, root, count * (size_t)covey_rank(at->comm)));
    return COVEY_OK;
}

static int check_parts(const level *at, size_t count, size_t first) {
    for (int rank = 0; rank < covey_size(at->comm); rank++)
        CHECK(holds(at->out + count * (size_t)rank, count, rank, first));
    return COVEY_OK;
}

static int gather(level *at) {
    const size_t size = (size_t)covey_size(at->comm), count = fill(at, size);
    const int root = draw_rank(at);
    EITHER_FORM(at, covey_gather, covey_igather, root, input(at, count), output(at, count * size));
    return covey_rank(at->comm) == root ? check_parts(at, count, 0) : COVEY_OK;
}

static int gather_everywhere(level *at) {
    const size_t size = (size_t)covey_size(at->comm), count = fill(at, size);
    EITHER_FORM(at, covey_allgather, covey_iallgather, input(at, count), output(at, count * size));
    return check_parts(at, count, 0);
}

static int exchange_all(level *at) {
    const size_t size = (size_t)covey_size(at->comm), count = fill(at, size);
    EITHER_FORM(at, covey_alltoall, covey_ialltoall, input(at, count * size), output(at, count * size));
    return check_parts(at, count, count * (size_t)covey_rank(at->comm));
}

static int shuffle(level *at) {
    const series sent = {fill(at, 1), at->in};
    series got;
    const int destination = next_rank(at->comm);
    EITHER_FORM(at, covey_shuffle, covey_ishuffle, COVEY_ONE(series, &sent), &destination,
                COVEY_ONE(series, &got));
    CHECK(got.count == sent.count && holds(got.values, got.count, previous_rank(at->comm), 0));
    return covey_free(COVEY_ONE(series, &got));
}

static int keep_the_right(void *left, const void *right, void *arg) {
    (void)arg;
    *(int64_t *)left = *(const int64_t *)right;
    return COVEY_OK;
}

/* Both operations give the values of the highest rank that takes part. */
static int reduce(level *at) {
    const size_t count = fill(at, 1), kind = draw(at, 4);
    const covey_op op = draw(at, 2) ? COVEY_MAX : covey_custom_op(keep_the_right, NULL);
    const int rank = covey_rank(at->comm), root = draw_rank(at);
    if (kind == 0)
        EITHER_FORM(at, covey_allreduce, covey_iallreduce, op, input(at, count), output(at, count));
    else if (kind == 1)
        EITHER_FORM(at, covey_reduce, covey_ireduce, root, op, input(at, count), output(at, count));
    else if (kind == 2)
        EITHER_FORM(at, covey_scan, covey_iscan, op, input(at, count), output(at, count));
    else
        EITHER_FORM(at, covey_exscan, covey_iexscan, op, input(at, count), output(at, count));
    const int highest[] = {last_rank(at->comm), rank == root ? last_rank(at->comm) : -1, rank, rank - 1};
    CHECK(highest[kind] < 0 || holds(at->out, count, highest[kind], 0));
    return COVEY_OK;
}

static int total_and_barrier(level *at) {
    const int64_t one = 1;
    int64_t total = 0;
    STEP(covey_total(at->comm, COVEY_SUM, COVEY_ONE(int64_t, &one), COVEY_ONE(int64_t, &total)));
    CHECK_EQUAL(total, covey_size(at->comm));
    STEP(chance(at));
    return covey_barrier(at->comm);
}

static int make_series(covey_comm *team, size_t index, void *result, void *outer) {
    level task = {.comm = team, .injected = ((level *)outer)->injected};
    series *made = result;
    STEP(chance(&task));
    STEP(covey_barrier(team));
    if (!(made->values = malloc(sizeof *made->values)))
        return COVEY_ERR_MEMORY;
    made->values[made->count++] = value_of(0, index);
    return COVEY_OK;
}

static int loop(level *at) {
    const size_t count = draw(at, 12);
    const int team_size = (int)draw(at, 3);
    series *results;
    size_t got;
    STEP(covey_for_each(at->comm, count, make_series, at,
                        COVEY_LOOP(.results = COVEY_VECTOR(series, &results, &got), .team_size = team_size)));
    CHECK_EQUAL(got, covey_rank(at->comm) == 0 ? count : 0);
    for (size_t i = 0; i < got; i++)
        CHECK(results[i].count == 1 && results[i].values[0] == value_of(0, i));
    return covey_free(COVEY_VECTOR(series, &results, &got));
}

static int transpose(level *at) {
    covey_comm *comm = at->comm;
    const size_t rows = 1 + draw(at, 90), cols = 1 + draw(at, 90);
    const covey_range before = covey_block(rows, 0, covey_rank(comm), covey_size(comm));
    const covey_range after = covey_block(cols, 0, covey_rank(comm), covey_size(comm));
    const bool in_place = draw(at, 3) == 0, shares = draw(at, 3) == 0;
    const int algorithm = (int)draw(at, 5);
    covey_plan *plan;
    covey_future *future = NULL;
    void *shared = NULL;
    STEP(covey_plan_transpose(comm, rows, cols, sizeof(int64_t),
                              COVEY_TRANSPOSE(.in_place = in_place, .algorithm = algorithm), &plan));
    if (shares)
        STEP(covey_buffer_alloc(comm, covey_plan_bytes(plan), &shared));
    int64_t *in = shares ? shared : at->in, *out = in_place ? in : at->out;
    for (size_t i = 0; i < before.count * cols; i++)
        in[i] = value_of(0, before.start * cols + i);
    STEP(chance(at));
    STEP(draw(at, 2) ? covey_execute(plan, in, out) : covey_iexecute(plan, in, out, &future));
    STEP(finish(at, &future));
    for (size_t i = 0; i < after.count * rows; i++)
        CHECK_EQUAL(out[i], value_of(0, i % rows * cols + after.start + i / rows));
    return draw(at, 2) ? covey_plan_free(plan) : COVEY_OK;
}

static int take_post(int source, const void *items, size_t count, void *arg) {
    (void)arg;
    CHECK(holds(items, count, source, 0));
    return COVEY_OK;
}

static int post_and_log(level *at) {
    covey_channel *channel;
    const size_t count = fill(at, 1);
    STEP(covey_channel_open(at->comm, COVEY_TYPE(int64_t), take_post, NULL, &channel));
    STEP(covey_channel_post(channel, input(at, count)));
    STEP(covey_log(at->comm, COVEY_LOG_INFO, "posted %zu", count));
    STEP(chance(at));
    return draw(at, 2) ? covey_channel_close(channel) : COVEY_OK;
}

/* The parts run programs of their own, each inside a guard or not. */
static int split(level *at) {
    covey_comm *part;
    const int colors = 1 + (int)draw(at, 3), color = covey_rank(at->comm) % colors;
    const bool is_guarded = draw(at, 2);
    level inner = *at;
    inner.seed = test_random(&at->seed) + (uint64_t)color;
    inner.depth++;
    STEP(covey_split(at->comm, color, (int)draw(at, 2) * -covey_rank(at->comm), &part));
    inner.comm = part;
    const int code = is_guarded ? run_guarded(&inner, part) : run_steps(&inner);
    at->has_failed_itself |= inner.has_failed_itself;
    return code == COVEY_OK && draw(at, 2) ? covey_comm_free(part) : code;
}

static int talk_across(level *at) {
    covey_comm *inter;
    const size_t count = fill(at, 1);
    const int rank = covey_rank(at->comm);
    if (covey_size(at->comm) == 1)
        return COVEY_OK;
    STEP(covey_intercomm(at->comm, rank != 0, &inter));
    STEP(chance(at));
    STEP(covey_bcast(inter, rank == 0 ? COVEY_ROOT : 0, input(at, count)));
    CHECK(holds(at->in, count, 0, 0));
    return COVEY_OK;
}

static int nest(level *at) {
    return run_guarded(at, at->comm);
}

operation *const operations[] = {pass_with_futures,
                                 pass_a_struct,
                                 broadcast,
                                 scatter,
                                 gather,
                                 gather_everywhere,
                                 exchange_all,
                                 shuffle,
                                 reduce,
                                 reduce,
                                 total_and_barrier,
                                 loop,
                                 transpose,
                                 post_and_log,
                                 talk_across,
                                 split,
                                 nest,
                                 nest};
const size_t operation_count = sizeof operations / sizeof operations[0];
