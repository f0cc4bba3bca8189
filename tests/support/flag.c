/* A flag is a file, and raising it appends a byte. */
#include "support/flag.h"

#include <sys/stat.h>
#include <unistd.h>

int flag_create(covey_comm *comm, test_flag *flag) {
    const covey_data path = COVEY_MANY(char, flag->path, sizeof flag->path);
    covey_comm *own;
    CHECK_OK(covey_dup(comm, &own));
    if (covey_rank(own) == 0) {
        memset(flag, 0, sizeof *flag);
        snprintf(flag->path, sizeof flag->path, "%s/covey-flag-XXXXXX",
                 getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        const int file = mkstemp(flag->path);
        CHECK(file >= 0 && close(file) == 0);
        for (int rank = 1; rank < covey_size(own); rank++)
            CHECK_OK(covey_ssend(own, rank, 0, path));
    } else {
        CHECK_OK(covey_recv(own, 0, 0, path, NULL));
    }
    CHECK_OK(covey_barrier(own));
    return covey_comm_free(own);
}

int flag_destroy(covey_comm *comm, const test_flag *flag) {
    CHECK_OK(covey_barrier(comm));
    CHECK(covey_rank(comm) != 0 || unlink(flag->path) == 0);
    return COVEY_OK;
}

void flag_raise(const test_flag *flag) {
    FILE *file = fopen(flag->path, "a");
    if (!file || fputc('!', file) == EOF || fclose(file) != 0)
        abort();
}

int flag_count(const test_flag *flag) {
    struct stat facts;
    if (stat(flag->path, &facts) != 0)
        abort();
    return (int)facts.st_size;
}

void flag_await(const test_flag *flag, int count) {
    while (flag_count(flag) < count)
        test_sleep(0.001);
}
