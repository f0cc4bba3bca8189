/* `covey farm`: a file of shell commands as the tasks of a loop. */
#ifndef TOOLS_FARM_FARM_H
#define TOOLS_FARM_FARM_H

#include <covey/covey.h>
#include <stdatomic.h>

typedef struct farm_job {
    const char *commands, *journal, *output;
    int retries;
    bool keeps_going;
    atomic_int *stop_signal; /* 0 until this process has been told to stop */
    int exit_status;         /* rank 0 sets it */
} farm_job;

/* A body for covey_run, whose `arg` is a job. Commands that fail give an exit status, not an error. */
int run_farm(covey_comm *comm, void *arg);

#endif
