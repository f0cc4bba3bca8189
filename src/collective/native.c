/* The vote before a native collective, and the collective itself. */
#include "collective/native.h"

#include "base/memory.h"
#include "collective/agree.h"

enum { REDUCTION_PIECE = 4 << 20 };

bool cv_native_is_possible(const cv_call *call) {
    const covey_comm *comm = call->job.comm;
    return call->choice.algorithm == CV_NATIVE && comm->endpoint->engine->native && !cv_is_inter(call) &&
           comm->size > 1;
}

cv_native *cv_native_create(cv_call *call, cv_native_kind kind, cv_stage *if_done, cv_stage *if_refused) {
    cv_native *native = call->native = cv_stock_take(&call->stock, sizeof *native);
    if (native)
        *native = (cv_native){
            .call = {.kind = kind, .root = call->root}, .if_done = if_done, .if_refused = if_refused};
    return native;
}

static int describe_group(cv_call *call, cv_native_group *group) {
    const covey_comm *comm = call->job.comm;
    const cv_group *members = &comm->members;
    *group = (cv_native_group){.count = members->size};
    if (!members->roster && members->stride == 1 && members->size == comm->endpoint->engine->size)
        return COVEY_OK;
    int *ranks = cv_stock_take(&call->stock, (size_t)members->size * sizeof *ranks);
    if (!ranks)
        return COVEY_ERR_MEMORY;
    for (int member = 0; member < members->size; member++) {
        ranks[member] = cv_group_rank(members, member);
        group->key = cv_mix(group->key + 1, (uint64_t)ranks[member]);
    }
    group->ranks = ranks;
    return COVEY_OK;
}

static void run_in_pieces(cv_engine *engine, const cv_native_group *group, const cv_native *native,
                          size_t piece_limit, void *scratch) {
    const size_t most = cv_max(piece_limit / native->number_size, 1);
    cv_native_call piece = native->call;
    for (size_t done = 0; done < native->count; done += most) {
        const size_t offset = done * native->number_size;
        piece.count = (int)cv_min(most, native->count - done);
        piece.in = native->call.in ? (const char *)native->call.in + offset : NULL;
        piece.out = scratch ? scratch : (char *)native->call.out + offset;
        engine->native->run(engine, group, &piece);
    }
}

static int hand_over(cv_call *call) {
    const cv_native *native = call->native;
    const covey_comm *comm = call->job.comm;
    cv_engine *engine = comm->endpoint->engine;
    cv_native_group group;
    CV_TRY(describe_group(call, &group));
    size_t piece_limit = comm->settings.piece_limit;
    if (native->call.kind >= CV_NATIVE_REDUCE)
        piece_limit = cv_min(piece_limit, REDUCTION_PIECE);
    void *scratch = NULL;
    if (!native->call.out &&
        !(scratch = cv_stock_take(
              &call->stock, cv_min(piece_limit + native->number_size, native->count * native->number_size))))
        return COVEY_ERR_MEMORY;
    /* Two threads could enter the one communicator that a group has in different orders. */
    const bool refuses = native->is_unfit || native->largest_part > piece_limit ||
                         comm->endpoint->threads == CV_THREADS_MULTIPLE ||
                         !engine->native->admits(engine, &group);
    uint64_t words[] = {refuses, ~(uint64_t)piece_limit};
    CV_TRY(cv_vote(&call->job, words, 2));
    if (words[0] == 0 && native->count > 0)
        run_in_pieces(engine, &group, native, ~words[1], scratch);
    else if (words[0] == 0)
        engine->native->run(engine, &group, &native->call);
    /* The verdict binds this rank only for the native step. */
    if (engine->fault || comm->scope->has_failed) {
        cv_job_refuse_start(&call->job);
        return COVEY_OK;
    }
    cv_then(call, CV_NOTHING, words[0] == 0 ? native->if_done : native->if_refused);
    cv_job_wake(&call->job);
    return COVEY_OK;
}

int cv_native_vote(cv_call *call) {
    call->hand_over = hand_over;
    return COVEY_OK;
}

static int ask_whether_all_block(cv_call *call) {
    cv_native *native = call->native;
    if (!cv_rounds_advance(&native->rounds, &call->job))
        return CV_AGAIN;
    return cv_then(call, CV_NOTHING, native->rounds.flag ? native->if_refused : cv_native_vote);
}

int cv_native_propose(cv_call *call) {
    call->native->rounds.flag = !call->job.is_blocking || call->native->is_unfit;
    return cv_then(call, CV_NOTHING, ask_whether_all_block);
}
