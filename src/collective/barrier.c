/* The barrier, by dissemination. */
#include "message/exchange.h"

#include <covey/collective.h>
#include <stdlib.h>

typedef struct barrier {
    cv_job job;
    int64_t distance; /* of the next round */
    cv_send send;
    cv_receive receive;
} barrier;

static int advance(cv_job *job) {
    barrier *state = (barrier *)job;
    const int64_t size = job->comm->members.size, member = job->comm->member;
    const cv_parcel nothing = {0};
    while (state->send.done && state->receive.done) {
        if (state->distance >= size)
            return COVEY_OK;
        cv_send_start(&state->send, job, cv_lane(job, (int)((member + state->distance) % size), 1), &nothing,
                      false);
        cv_receive_start(&state->receive, job,
                         cv_lane(job, (int)((member + size - state->distance) % size), 1),
                         (cv_wish){.discards = true});
        state->distance *= 2;
    }
    return CV_AGAIN;
}

static cv_job *prepare(barrier *state, covey_comm *comm, const char *call) {
    static const cv_job_kind kind = {.advance = advance};
    cv_job_init(&state->job, &kind, comm, call);
    state->job.label.operation = CV_BARRIER;
    state->distance = 1;
    state->send.done = state->receive.done = true;
    return &state->job;
}

int covey_barrier(covey_comm *comm) {
    if (!comm)
        return cv_null_argument(__func__, "the communicator");
    barrier state;
    return cv_job_run(prepare(&state, comm, __func__), NULL);
}

int covey_ibarrier(covey_comm *comm, covey_future **future) {
    CV_TRY(cv_check_result_place(comm, __func__, future, "the future"));
    barrier *state = malloc(sizeof *state);
    if (!state)
        return cv_guard_error(comm, __func__, CV_OUT_OF_MEMORY(sizeof *state));
    return cv_job_submit(prepare(state, comm, __func__), future);
}
