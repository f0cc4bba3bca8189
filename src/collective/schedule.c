/* Who sends to whom in a reduction. Every step joins two adjacent runs of ranks, and a reduction brackets its
 * operands just as an all-reduction does. */
#include "base/tree.h"
#include "collective/halving.h"
#include "collective/reduction.h"

static void add(cv_reduction *state, int to, int from, bool is_final) {
    if (to != COVEY_NO_RANK || from != COVEY_NO_RANK)
        state->steps[state->step_count++] = (cv_step){to, from, .is_final = is_final};
}

static void add_one_way(cv_reduction *state, int partner, bool sends, bool is_final) {
    add(state, sends ? partner : COVEY_NO_RANK, sends ? COVEY_NO_RANK : partner, is_final);
}

/* Within this rank's side. */
static void reduce_to(cv_reduction *state, int root) {
    const covey_comm *comm = state->call.job.comm;
    const cv_cube cube = cv_cube_of(comm->size, root);
    const int corner = cv_corner_of(cube, comm->rank), twin = cv_twin_of(cube, comm->rank);
    bool leaves = cv_rank_at(cube, corner) != comm->rank;
    if (twin != COVEY_NO_RANK)
        add_one_way(state, comm->first_local + twin, leaves, false);
    for (int bit = 1; bit < cube.size && !leaves; bit *= 2) {
        leaves = (corner ^ cv_corner_of(cube, root)) & bit;
        add_one_way(state, comm->first_local + cv_rank_at(cube, corner ^ bit), leaves, false);
    }
}

static void double_recursively(cv_reduction *state) {
    const covey_comm *comm = state->call.job.comm;
    const cv_cube cube = cv_cube_of(comm->size, 0);
    const int corner = cv_corner_of(cube, comm->rank), twin = cv_twin_of(cube, comm->rank);
    const bool stays = cv_rank_at(cube, corner) == comm->rank;
    add_one_way(state, twin, !stays, false);
    for (int bit = 1; bit < cube.size && stays; bit *= 2)
        add(state, cv_rank_at(cube, corner ^ bit), cv_rank_at(cube, corner ^ bit), false);
    add_one_way(state, twin, stays, true);
}

static void add_shift(cv_reduction *state, int64_t distance, bool is_final) {
    const int64_t rank = state->call.job.comm->rank, size = state->call.job.comm->size;
    add(state, rank + distance < size ? (int)(rank + distance) : COVEY_NO_RANK,
        rank >= distance ? (int)(rank - distance) : COVEY_NO_RANK, is_final);
}

static void scan(cv_reduction *state) {
    for (int64_t distance = 1; distance < state->call.job.comm->size; distance *= 2)
        add_shift(state, distance, false);
    if (state->call.family->operation == CV_EXSCAN)
        add_shift(state, 1, true);
}

static void reduce_across(cv_reduction *state) {
    const cv_call *call = &state->call;
    if (call->is_root) {
        add(state, COVEY_NO_RANK, call->first_other, true);
        return;
    }
    reduce_to(state, 0);
    if (call->job.comm->rank == 0)
        add(state, call->root, COVEY_NO_RANK, true);
}

static void allreduce_across(cv_reduction *state) {
    const covey_comm *comm = state->call.job.comm;
    reduce_to(state, 0);
    if (comm->rank == 0)
        add(state, comm->first_remote, comm->first_remote, true);
    else
        add(state, COVEY_NO_RANK, comm->first_local + cv_tree_parent(comm->rank), true);
    for (int i = cv_tree_child_count(comm->rank, comm->size); i-- > 0;)
        add(state, comm->first_local + cv_tree_child(comm->rank, i), COVEY_NO_RANK, true);
}

int cv_reduction_schedule(cv_reduction *state) {
    cv_call *call = &state->call;
    const size_t most_steps = 2 * (size_t)cv_tree_child_count(0, call->job.comm->size) + 2;
    if (!(state->steps = cv_stock_take(&call->stock, most_steps * sizeof(cv_step))))
        return COVEY_ERR_MEMORY;
    const cv_operation operation = call->family->operation;
    if (operation == CV_SCAN || operation == CV_EXSCAN)
        scan(state);
    else if (cv_is_inter(call))
        (operation == CV_REDUCE ? reduce_across : allreduce_across)(state);
    else if (operation == CV_REDUCE)
        reduce_to(state, call->root);
    else
        double_recursively(state);
    return COVEY_OK;
}
