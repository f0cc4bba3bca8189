/* The log and channels. */
#include "support/capture.h"
#include "support/flag.h"
#include "support/pattern.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static int last_rank_logs(covey_comm *comm, void *arg) {
    (void)arg;
    if (covey_rank(comm) != last_rank(comm))
        return COVEY_OK;
    COVEY_TRY(covey_log(comm, COVEY_LOG_DEBUG, "hidden"));
    COVEY_TRY(covey_log_group(comm, COVEY_LOG_INFO, "step %d", 1));
    COVEY_TRY(covey_log(comm, COVEY_LOG_WARNING, "two\nlines\n"));
    COVEY_TRY(covey_log(comm, COVEY_LOG_INFO, "%s", "100%s \033[2J\r×"));
    COVEY_TRY(covey_log_group_end(comm));
    COVEY_TRY(covey_log(comm, COVEY_LOG_ERROR, "last words"));
    return covey_fail(comm, "gone");
}

static const char expected_lines[] = "[rank 2] step 1\n[rank 2]   warning: two\n[rank 2]   warning: lines\n"
                                     "[rank 2]   100%s \\x1b[2J\\x0d×\n[rank 2] error: last words\n";

static const char *stderr_with(const char *variable, const char *value) {
    setenv(variable, value, 1);
    capture_begin();
    const int code = covey_run_threads(3, last_rank_logs, NULL);
    const char *text = capture_end();
    unsetenv(variable);
    assert_error(code, COVEY_ERR_FAILED, "gone");
    return text;
}

TEST(lines_have_rank_level_and_indent_and_outlive_a_failure) {
    assert_string_equal(stderr_with("COVEY_LOG_LEVEL", ""), expected_lines);
    assert_non_null(strstr(stderr_with("COVEY_LOG_LEVEL", "debug"), "[rank 2] debug: hidden\n"));
    assert_string_equal(stderr_with("COVEY_LOG_LEVEL", "error"), "[rank 2] error: last words\n");
    assert_string_equal(stderr_with("COVEY_LOG_LEVEL", "off"), "");
}

TEST(a_file_takes_the_place_of_stderr_and_is_appended_to) {
    char path[] = "/tmp/covey log XXXXXX", text[1024] = "";
    const int file = mkstemp(path);
    assert_int_equal(write(file, "old\n", 4), 4);
    assert_string_equal(stderr_with("COVEY_LOG_FILE", path), "");
    assert_true(pread(file, text, sizeof text - 1, 0) > 4 && close(file) == 0 && unlink(path) == 0);
    assert_memory_equal(text, "old\n", 4);
    assert_string_equal(text + 4, expected_lines);
}

TEST(a_full_disk_sends_the_log_back_to_stderr) {
    const char *text = stderr_with("COVEY_LOG_FILE", "/dev/full");
    assert_true(strstr(text, "/dev/full cannot be written") && strstr(text, expected_lines));
}

TEST(a_mistyped_tuning_profile_is_warned_of_once) {
    const char *text = stderr_with("COVEY_TUNING", "/tmp/covey-no-such.tuning");
    assert_int_equal(occurrences(text, "warning: the tuning profile /tmp/covey-no-such.tuning is missing"),
                     1);
}

RANK_TEST(bad_requests_to_the_log_are_named) {
    CHECK_ERROR(covey_log(comm, 4, "x"), COVEY_ERR_ARGUMENT, "the level is 4");
    CHECK_ERROR(covey_log(NULL, COVEY_LOG_INFO, "x"), COVEY_ERR_ARGUMENT, "the communicator is NULL");
    CHECK_ERROR(covey_log(comm, COVEY_LOG_INFO, "%*s", (1 << 20) + 1, ""), COVEY_ERR_LIMIT,
                "at most 1048576 bytes");
    CHECK_ERROR(covey_log_group_end(comm), COVEY_ERR_ARGUMENT, "no group is open");
    if (covey_rank(comm) == 0)
        CHECK_ERROR(covey_set(comm, "log.file", "/no/such/folder/log"), COVEY_ERR_IO, "/no/such/folder/log");
    return COVEY_OK;
}

enum { LINES = 1500, LONG_LINE = 9000 };

typedef struct tally {
    int next[8], total;
    bool is_wrong;
} tally;

static void count_line(int level, int rank, int depth, const char *text, void *arg) {
    tally *seen = arg;
    const int number = seen->next[rank]++;
    seen->total++;
    seen->is_wrong |= level != COVEY_LOG_WARNING || depth != 0 || strtol(text, NULL, 10) != number ||
                      strlen(text) != (number % 100 == 0 ? LONG_LINE : 6);
}

/* Rank 0 makes no call until every other rank has logged all its lines. */
RANK_TEST(logging_never_waits_for_rank_0_and_keeps_each_ranks_order) {
    tally seen = {0};
    test_flag flag;
    CHECK(covey_size(comm) <= 8);
    CHECK_OK(covey_log_to(comm, count_line, &seen));
    COVEY_TRY(flag_create(comm, &flag));
    for (int i = 0; i < LINES; i++)
        CHECK_OK(covey_log(comm, COVEY_LOG_WARNING, "%-*d", i % 100 == 0 ? LONG_LINE : 6, i));
    flag_raise(&flag);
    if (covey_rank(comm) == 0)
        flag_await(&flag, covey_size(comm));
    while (covey_rank(comm) == 0 && seen.total < LINES * covey_size(comm))
        CHECK_OK(covey_poll(comm));
    CHECK_OK(covey_log_to(comm, NULL, NULL));
    CHECK(!seen.is_wrong);
    return flag_destroy(comm, &flag);
}

typedef struct report {
    int number;
    size_t size;
    uint8_t *bytes;
} report;

COVEY_STRUCT(report, COVEY_FIELD(int, number), COVEY_ARRAY(uint8_t, bytes, size));

enum { POSTS = 40 };

static int count_post(int source, const void *items, size_t count, void *arg) {
    tally *seen = arg;
    const report *got = items;
    CHECK(count == 1 && got->number == seen->next[source]++ &&
          pattern_holds(got->bytes, got->size, (uint64_t)source));
    seen->total++;
    return COVEY_OK;
}

static int post_reports(covey_comm *comm, tally *seen, covey_channel **channel) {
    CHECK_OK(covey_channel_open(comm, COVEY_TYPE(report), count_post, seen, channel));
    for (int i = 0; i < POSTS; i++) {
        const size_t size = i % 10 == 3 ? 200000 : (size_t)i * 150;
        report made = {i, size, pattern_make(size, (uint64_t)covey_rank(comm))};
        CHECK_OK(covey_channel_post(*channel, COVEY_ONE(report, &made)));
        free(made.bytes);
    }
    return COVEY_OK;
}

static int post_and_leave(covey_comm *comm, void *seen) {
    covey_channel *channel;
    return post_reports(comm, seen, &channel);
}

RANK_TEST(posts_arrive_in_order_by_the_close_or_by_the_end_of_the_guard) {
    const int expected = covey_rank(comm) == 0 ? POSTS * covey_size(comm) : 0;
    tally seen = {0};
    covey_channel *channel;
    COVEY_TRY(post_reports(comm, &seen, &channel));
    CHECK_ERROR(covey_channel_post(channel, COVEY_ONE(int, &seen.total)), COVEY_ERR_TYPE,
                "the channel is for report");
    CHECK_OK(covey_channel_close(channel));
    CHECK_EQUAL(seen.total, expected);
    seen = (tally){0};
    CHECK_OK(covey_guard(comm, post_and_leave, &seen));
    CHECK_EQUAL(seen.total, expected);
    return COVEY_OK;
}

static int refuse_post(int source, const void *items, size_t count, void *arg) {
    (void)source, (void)items, (void)count, (void)arg;
    return 9;
}

static int post_to_a_refusing_callback(covey_comm *comm, void *closes) {
    covey_channel *channel;
    COVEY_TRY(covey_channel_open(comm, COVEY_TYPE(int), refuse_post, NULL, &channel));
    COVEY_TRY(covey_channel_post(channel, COVEY_NONE));
    return closes ? covey_channel_close(channel) : COVEY_OK;
}

RANK_TEST(a_callback_that_fails_fails_the_guard) {
    CHECK_ERROR(covey_guard(comm, post_to_a_refusing_callback, NULL), COVEY_ERR_FAILED,
                "the channel's callback returned 9");
    CHECK_ERROR(covey_guard(comm, post_to_a_refusing_callback, comm), COVEY_ERR_FAILED,
                "the channel's callback returned 9");
    return COVEY_OK;
}

static int post_in_a_guard_and_count(covey_comm *comm, void *arg) {
    (void)arg;
    tally seen = {0};
    COVEY_TRY(covey_guard(comm, post_and_leave, &seen));
    CHECK_EQUAL(seen.total, covey_rank(comm) == 0 ? POSTS * covey_size(comm) : 0);
    return COVEY_OK;
}

TEST(no_interleaving_ends_a_guard_before_its_posts_are_taken) {
    for (uint64_t seed = 0; seed < 30; seed++)
        assert_ok(run_seeded(seed, 3, post_in_a_guard_and_count, NULL));
}

typedef struct slow_callback {
    covey_comm *outer;
    pthread_t thread;
    atomic_bool has_begun, has_ended;
} slow_callback;

static int take_slowly(int source, const void *items, size_t count, void *arg) {
    (void)source, (void)items, (void)count;
    slow_callback *slow = arg;
    slow->has_begun = true;
    test_sleep(0.05);
    slow->has_ended = true;
    return COVEY_OK;
}

static void *poll_until_called_back(void *arg) {
    slow_callback *slow = arg;
    while (!slow->has_begun && covey_poll(slow->outer) == COVEY_OK)
        continue;
    return NULL;
}

static int return_during_the_callback(covey_comm *comm, void *arg) {
    slow_callback *slow = arg;
    covey_channel *channel;
    COVEY_TRY(covey_channel_open(comm, COVEY_TYPE(int), take_slowly, slow, &channel));
    COVEY_TRY(covey_channel_post(channel, COVEY_NONE));
    CHECK(pthread_create(&slow->thread, NULL, poll_until_called_back, slow) == 0);
    while (!slow->has_begun)
        test_sleep(1e-4);
    return COVEY_OK;
}

static int end_a_guard_beside_a_polling_thread(covey_comm *comm, void *arg) {
    (void)arg;
    slow_callback slow = {.outer = comm};
    COVEY_TRY(covey_set(comm, "threads", "multiple"));
    CHECK_OK(covey_guard(comm, return_during_the_callback, &slow));
    const bool had_ended = slow.has_ended;
    pthread_join(slow.thread, NULL);
    CHECK(had_ended);
    return COVEY_OK;
}

TEST(a_guard_outlasts_its_channels_callback_on_another_thread) {
    assert_ok(covey_run_threads(1, end_a_guard_beside_a_polling_thread, NULL));
}

typedef struct echo {
    covey_channel *channel;
    int heard;
} echo;

static int post_one_less(int source, const void *items, size_t count, void *arg) {
    (void)source, (void)count;
    echo *state = arg;
    const int rest = *(const int *)items - 1;
    state->heard++;
    return rest > 0 ? covey_channel_post(state->channel, COVEY_ONE(int, &rest)) : COVEY_OK;
}

RANK_TEST(closing_a_channel_takes_the_posts_of_its_own_callback) {
    const int echoes = 3000;
    echo state = {0};
    CHECK_OK(covey_channel_open(comm, COVEY_TYPE(int), post_one_less, &state, &state.channel));
    CHECK_OK(covey_channel_post(state.channel, COVEY_ONE(int, &echoes)));
    CHECK_OK(covey_channel_close(state.channel));
    CHECK_EQUAL(state.heard, covey_rank(comm) == 0 ? echoes * covey_size(comm) : 0);
    return COVEY_OK;
}
