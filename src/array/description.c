/* A plan in words. */
#include "array/alltoall.h"

static void describe_exchange(const covey_plan *plan, char *text, size_t room) {
    const size_t neighbours = plan->outbox.view_count, others = (size_t)plan->comm->size - 1 - neighbours;
    if (cv_alltoall_is_offered(plan)) {
        cv_append(text, room, "MPI's all-to-all in %zu stage%s; ", plan->course->stage_count,
                  plan->course->stage_count == 1 ? "" : "s");
        return;
    }
    const bool reads =
        plan->tactic.algorithm == COVEY_EXCHANGE_DIRECT && plan->course->placement == CV_OUT_OF_PLACE;
    if (neighbours > 0)
        cv_append(text, room, "shared ring with %zu%s; ", neighbours,
                  reads ? ", or direct reads of a shared input" : "");
    if (others > 0)
        cv_append(text, room, "pairwise messages with %zu; ", others);
}

void cv_plan_describe(covey_plan *plan) {
    static const char *const placements[] = {
        [CV_OUT_OF_PLACE] = "out of place",
        [CV_SWAPPED] = "in place by swapping tiles",
        [CV_PAGED] = "in place through parked tiles",
        [CV_AROUND] = "in place around the input",
    };
    static const char *const origins[] = {
        [CV_GUESSED] = "estimated", [CV_MEASURED] = "measured", [CV_RECALLED] = "from the tuning profile"};
    const cv_brief *brief = &plan->brief;
    char *text = plan->description;
    const size_t room = sizeof plan->description;
    cv_append(text, room, "%s %s items of %zu bytes on %d rank%s, %s; ", brief->kind, brief->shape,
              brief->item, plan->comm->size, plan->comm->size == 1 ? "" : "s",
              plan->course->mapped_page > 0 ? "in place through mapped pages"
                                            : placements[plan->course->placement]);
    describe_exchange(plan, text, room);
    cv_append(text, room, "%s kernels, tiles of up to %zu bytes%s; %zu KiB of scratch; %s",
              plan->kernels->name, plan->slot_bytes, plan->tactic.streams ? ", streaming stores" : "",
              cv_divide_up(plan->scratch_bytes, 1024), origins[plan->origin]);
}

const char *covey_plan_describe(const covey_plan *plan) {
    return plan ? plan->description : "no plan";
}
