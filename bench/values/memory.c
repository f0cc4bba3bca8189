/* Peak memory, as Linux counts it. */
#include "values.h"

#include <malloc.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_or_stop(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return file;
}

static double status_in_mib(const char *key) {
    FILE *status = open_or_stop("/proc/self/status", "r");
    double kib = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            kib = strtod(line + strlen(key), NULL);
    fclose(status);
    return kib / 1024;
}

double peak_growth(void (*run)(void *arg), void *arg) {
    malloc_trim(0); /* or the call could use freed memory unseen */
    FILE *reset = open_or_stop("/proc/self/clear_refs", "w");
    fputs("5", reset);
    fclose(reset);
    const double before = status_in_mib("VmRSS:");
    MPI_Barrier(MPI_COMM_WORLD);
    run(arg);
    double growth = status_in_mib("VmHWM:") - before;
    MPI_Allreduce(MPI_IN_PLACE, &growth, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return growth;
}
