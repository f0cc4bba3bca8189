/* covey's plans, made without measuring. */
#include "transpose/transpose.h"

static void run(void *arg) {
    const entry *one = arg;
    must(covey_execute(one->plan, one->whole.in, one->whole.out));
}

static void release(entry *one) {
    must(covey_plan_free(one->plan));
}

static void release_with_input(entry *one) {
    release(one);
    must(covey_buffer_free(one->whole.world, one->whole.in));
}

contender with_covey(const matrix *whole, covey_style style) {
    static const char *const names[] = {"covey", "covey, messages only", "covey, shared input"};
    covey_comm *comm;
    covey_plan *plan;
    must(covey_dup(whole->world, &comm));
    if (style == MESSAGES_ONLY)
        must(covey_set(comm, "shared.memory", "off"));
    must(covey_plan_transpose(comm, whole->rows, whole->cols, whole->doubles * sizeof(double),
                              COVEY_TRANSPOSE(.in_place = whole->in_place), &plan));
    must(covey_comm_free(comm));
    matrix own = *whole;
    if (style == SHARED_INPUT) {
        void *shared;
        must(covey_buffer_alloc(whole->world, whole->room, &shared));
        own.in = shared;
    }
    return enter(names[style], &own, plan, run, style == SHARED_INPUT ? release_with_input : release);
}
