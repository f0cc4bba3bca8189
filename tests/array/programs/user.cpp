// The array header from C++: its macros and its structs, in a program that checks a transpose and a halo.
#include <covey/covey.h>

static int body(covey_comm *comm, void *) {
    covey_plan *plan;
    double items[] = {0, 1, 2, 3, 4, 5};
    COVEY_TRY(covey_plan_transpose(comm, 2, 3, sizeof *items, COVEY_TRANSPOSE(), &plan));
    COVEY_TRY(covey_plan_transpose(comm, 2, 3, sizeof *items,
                                   COVEY_TRANSPOSE(.row_block = 2, .in_place = true), &plan));
    COVEY_TRY(covey_execute(plan, items, items));
    const size_t length = 4, width = 1;
    const covey_box box = covey_slab(1, &length, 0, 0, 1);
    const covey_box have = covey_padded(1, box, &width), want = covey_halo(1, box, &width);
    COVEY_TRY(covey_plan_redistribute(comm, 1, &length, sizeof *items, &have, &want,
                                      COVEY_REDISTRIBUTE(.in_place = true), &plan));
    COVEY_TRY(covey_execute(plan, items, items));
    return items[0] == 2 && items[1] == 3 && items[5] == 3 ? COVEY_OK : covey_fail(comm, "wrong items");
}

int main() {
    return covey_run_threads(1, body, nullptr) != COVEY_OK;
}
