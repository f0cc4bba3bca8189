/* Small broadcasts and all-reductions without a job. Bad arguments are left for the ordinary way to refuse.
 */
#include "collective/short_cuts.h"

#include "base/tree.h"
#include "collective/reduction.h"
#include "message/express.h"
#include "message/wait.h"
#include "value/schema.h"

#include <limits.h>

enum { MOST_STEPS = 32 };

static int next_number(const covey_comm *comm) {
    return (int)((comm->calls + 1) & INT_MAX);
}

static void count_call(covey_comm *comm, cv_label label) {
    comm->recent_calls[next_number(comm) % CV_REMEMBERED_CALLS] = label;
    comm->calls++;
}

static bool opens_dense(const covey_data *data, cv_output *out) {
    return cv_output_open(data, out) == COVEY_OK && out->layout->dense && out->first;
}

static void deliver(const cv_output *out, const cv_parcel *parcel) {
    memcpy(out->first, parcel->body.bytes, parcel->body.size);
    if (out->data.shape != COVEY_SHAPE_MANY)
        *out->data.count_at = parcel->count;
}

static cv_parcel parcel_of(const cv_input *in) {
    return (cv_parcel){in->layout->fingerprint, in->count,
                       .body = {(void *)in->first, in->count * in->layout->item_size}};
}

/* With the lock. A rank that only ever sends still hears of a failure this way. */
static int end_sending(covey_comm *comm, const char *call) {
    if (comm->endpoint->engine->unsent_urgent > 0)
        cv_wait_until_sent(comm->scope);
    cv_keep_up(comm->endpoint);
    return cv_comm_check(comm, call);
}

static int send_value(covey_comm *comm, cv_label label, const covey_data *data) {
    cv_input in;
    if (cv_input_open(data, &in) != COVEY_OK || !in.layout->dense)
        return CV_AGAIN;
    const cv_parcel value = parcel_of(&in);
    int code = CV_AGAIN;
    cv_lock(comm->endpoint);
    if (cv_send_at_once(comm, (cv_route){1 - comm->rank, CV_ROUTE_LANE, next_number(comm)}, &label, &value)) {
        count_call(comm, label);
        code = end_sending(comm, "covey_bcast");
    }
    cv_leave(comm->endpoint);
    return code;
}

static int receive_value(covey_comm *comm, cv_label label, int parent, const covey_data *data) {
    cv_output out;
    cv_glimpse got;
    if (!opens_dense(data, &out))
        return CV_AGAIN;
    cv_lock(comm->endpoint);
    const bool came =
        cv_receive_at_once(comm, (cv_route){parent, CV_ROUTE_LANE, next_number(comm)}, &label, &out, &got);
    if (came) {
        count_call(comm, label);
        deliver(&out, &got.parcel);
    }
    cv_leave(comm->endpoint);
    return came ? COVEY_OK : CV_AGAIN;
}

int cv_bcast_quickly(covey_comm *comm, int root, const covey_data *data) {
    if (!comm || comm->remote_size > 0 || root < 0 || root >= comm->size)
        return CV_AGAIN;
    const int place = comm->rank - root + (comm->rank < root ? comm->size : 0);
    if (place == 0 ? comm->size != 2 : cv_subtree_size(place, comm->size) > 1)
        return CV_AGAIN;
    const cv_label label = {root, true, CV_BCAST, 0, (uint8_t)cv_choose(comm, CV_BCAST).algorithm};
    if (place == 0)
        return label.algorithm == CV_TREE ? send_value(comm, label, data) : CV_AGAIN;
    return receive_value(comm, label, cv_member_ahead(comm, cv_tree_parent(place) - place), data);
}

/* With the lock. Returns whether it took all the steps. */
static bool take_steps(covey_comm *comm, cv_label label, cv_kernel *kernel, const cv_layout *layout,
                       cv_head_start *start) {
    cv_step steps[MOST_STEPS];
    cv_schedule plan = {comm, steps, 0};
    cv_schedule_allreduce(&plan);
    cv_parcel *partial = &start->partial;
    const cv_output fit = {layout, partial->count, partial->count, NULL, {0}};
    for (start->step = 0; start->step < plan.count; start->step++) {
        const cv_step *step = &steps[start->step];
        start->has_sent =
            step->to == COVEY_NO_RANK ||
            cv_send_at_once(comm, (cv_route){step->to, CV_ROUTE_LANE, start->number}, &label, partial);
        if (!start->has_sent)
            return false;
        if (step->from == COVEY_NO_RANK)
            continue;
        cv_glimpse got;
        if (!cv_receive_at_once(comm, (cv_route){step->from, CV_ROUTE_LANE, start->number}, &label, &fit,
                                &got))
            return false;
        const void *own = partial->body.bytes, *other = got.parcel.body.bytes;
        if (step->is_final)
            memcpy(start->room, other, partial->body.size);
        else
            kernel(start->room, comm->rank < step->from ? own : other, comm->rank < step->from ? other : own,
                   partial->count);
        partial->body.bytes = start->room;
    }
    return true;
}

/* Whether the items are numbers that the output takes, and lie apart from it or at its start. */
static bool suits(const cv_input *in, const cv_output *out) {
    const uintptr_t from = (uintptr_t)in->first, to = (uintptr_t)out->first, size = in->layout->item_size;
    return in->layout->fingerprint == out->layout->fingerprint &&
           cv_is_number(cv_schema_of(in->layout)->root->kind) && in->count > 0 && in->count >= out->least &&
           in->count <= out->most && in->count * size <= CV_PACKET_LIMIT &&
           (from == to || from >= to + out->most * size || to >= from + in->count * size);
}

int cv_allreduce_quickly(covey_comm *comm, const covey_op *op, const covey_data *in_data,
                         const covey_data *out_data, cv_head_start *start) {
    cv_input in;
    cv_output out;
    start->has_begun = false;
    if (!comm || comm->remote_size > 0 || comm->size == 1 || op->kind < COVEY_OP_SUM ||
        op->kind >= COVEY_OP_EXACT_SUM || cv_input_open(in_data, &in) != COVEY_OK ||
        !opens_dense(out_data, &out) || !suits(&in, &out))
        return CV_AGAIN;
    cv_kernel *kernel = cv_kernel_for(op->kind, cv_schema_of(in.layout)->root->kind);
    const cv_choice choice = cv_choose(comm, CV_ALLREDUCE);
    start->partial = parcel_of(&in);
    if (!kernel || start->partial.body.size > choice.limit)
        return CV_AGAIN;
    const cv_label label = {0, false, CV_ALLREDUCE, (uint8_t)op->kind, (uint8_t)choice.algorithm};
    cv_lock(comm->endpoint);
    start->has_begun = true;
    start->number = next_number(comm);
    count_call(comm, label);
    const bool has_ended = take_steps(comm, label, kernel, in.layout, start);
    if (has_ended) {
        deliver(&out, &start->partial);
        if (comm->endpoint->engine->unsent_urgent > 0)
            cv_wait_until_sent(comm->scope);
    }
    cv_leave(comm->endpoint);
    return has_ended ? COVEY_OK : CV_AGAIN;
}
