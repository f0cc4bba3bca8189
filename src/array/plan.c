/* The life of a plan, and the memory that it keeps. */
#include "array/plan.h"

#include "array/paging.h"
#include "array/pipeline.h"
#include "base/memory.h"

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    SMALLEST_TILE = 32 * KIB,
    LARGEST_TILE = 256 * KIB,
    LEAST_STREAMED = 4 * MIB,
    BOX_BYTES = 768 * KIB,
    FEWEST_SLOTS = 3,
    MOST_SLOTS = 64
};

int cv_check_brief(const covey_comm *comm, size_t item_bytes, int setting, cv_brief *brief) {
    if (comm->remote_size > 0)
        return CV_ERROR(COVEY_ERR_ARGUMENT, "an array cannot lie on an intercommunicator");
    if (item_bytes == 0)
        return CV_ERROR(COVEY_ERR_ARGUMENT, "item_bytes is 0");
    if (brief->algorithm < COVEY_EXCHANGE_AUTO || brief->algorithm > COVEY_EXCHANGE_DIRECT)
        return CV_ERROR(COVEY_ERR_ARGUMENT,
                        ".algorithm is %d, not COVEY_EXCHANGE_AUTO, _PAIRWISE, _ALLTOALL, _RING or _DIRECT",
                        brief->algorithm);
    if (brief->algorithm == COVEY_EXCHANGE_AUTO)
        brief->algorithm = setting;
    return COVEY_OK;
}

cv_tactic cv_tactic_guess(const cv_course *course, int algorithm) {
    /* A part should be several tiles, or nothing overlaps. */
    size_t tile_bytes = SMALLEST_TILE;
    while (tile_bytes < LARGEST_TILE && tile_bytes < course->largest_part / 8)
        tile_bytes *= 2;
    return (cv_tactic){algorithm == COVEY_EXCHANGE_AUTO ? COVEY_EXCHANGE_DIRECT : algorithm, tile_bytes,
                       course->largest_share >= LEAST_STREAMED && course->placement == CV_APART};
}

static void unequip(covey_plan *plan) {
    cv_commons_close(&plan->outbox);
    free(plan->inbox);
    free(plan->pipeline);
    cv_paging_free(plan->paging);
    plan->inbox = NULL;
    plan->pipeline = NULL;
    plan->paging = NULL;
}

static void destroy(cv_resource *resource) {
    covey_plan *plan = CV_OWNER(resource, covey_plan, resource);
    unequip(plan);
    cv_comm_release(plan->comm);
    free(plan->course);
    free(plan);
}

void cv_plan_release(covey_plan *plan) {
    if (--plan->references > 0)
        return;
    cv_list_remove(&plan->resource.link);
    destroy(&plan->resource);
}

static void size_slots(covey_plan *plan) {
    size_t largest = 1;
    for (cv_way way = 0; way < CV_WAY_COUNT; way++) {
        plan->loads[way] = cv_course_load(plan->course, way);
        largest = cv_max(largest, plan->loads[way].largest_tile);
    }
    plan->slot_bytes = cv_divide_up(largest, CV_LINE) * CV_LINE;
    const size_t needed = cv_max(plan->loads[CV_OUTGOING].tile_count, plan->loads[CV_INCOMING].tile_count);
    plan->slot_count = cv_min(cv_max(BOX_BYTES / plan->slot_bytes, FEWEST_SLOTS), cv_min(needed, MOST_SLOTS));
}

static int allocate_private(covey_plan *plan, size_t box_bytes) {
    const size_t bytes = box_bytes + 2 * plan->slot_bytes;
    void *block;
    if (posix_memalign(&block, CV_LINE, bytes) != 0)
        return CV_OUT_OF_MEMORY(bytes);
    plan->inbox = block;
    plan->staging = plan->inbox + box_bytes;
    plan->scratch_bytes = box_bytes + bytes;
    CV_TRY(cv_pipeline_create(plan));
    return plan->course->placement == CV_PAGED
               ? cv_paging_create(plan->course, &plan->paging, &plan->scratch_bytes)
               : COVEY_OK;
}

int cv_plan_equip(covey_plan *plan, cv_job *job, cv_tactic tactic) {
    cv_course *course = plan->course;
    unequip(plan);
    plan->tactic = tactic;
    course->tile_bytes = tactic.tile_bytes;
    course->stage_count = 1;
    size_slots(plan);
    if (course->placement == CV_PAGED) {
        cv_term stages = {NULL, 1};
        for (cv_way way = 0; way < CV_WAY_COUNT; way++)
            stages.value = cv_max(stages.value, plan->loads[way].most_tiles_in_part);
        CV_TRY(cv_consent(job, COVEY_OK, &stages, 1));
        course->stage_count = stages.value;
    }
    const size_t box_bytes = plan->slot_count * plan->slot_bytes;
    return cv_commons_open(&plan->outbox, job, allocate_private(plan, box_bytes), box_bytes,
                           tactic.algorithm >= COVEY_EXCHANGE_RING);
}

static void describe(covey_plan *plan, const cv_brief *brief) {
    static const char *const placements[] = {
        [CV_APART] = "out of place",
        [CV_SWAPPED] = "in place, by swapping tiles",
        [CV_PAGED] = "in place, through pages",
        [CV_AROUND] = "in place, around the input",
    };
    char *text = plan->description;
    const size_t room = sizeof plan->description, neighbours = plan->outbox.view_count;
    const size_t others = (size_t)plan->comm->size - 1 - neighbours;
    cv_append(text, room, "%s on %d rank%s, %s; ", brief->subject, plan->comm->size,
              plan->comm->size == 1 ? "" : "s", placements[plan->course->placement]);
    if (neighbours > 0)
        cv_append(text, room, "shared ring with %zu%s; ", neighbours,
                  plan->tactic.algorithm == COVEY_EXCHANGE_DIRECT && plan->course->placement == CV_APART
                      ? ", or direct reads of a shared input"
                      : "");
    if (others > 0)
        cv_append(text, room, "pairwise messages with %zu; ", others);
    cv_append(text, room, "%s kernels, tiles of up to %zu bytes%s; %zu KiB of scratch", plan->kernels->name,
              plan->slot_bytes, plan->tactic.streams ? ", streaming stores" : "",
              cv_divide_up(plan->scratch_bytes, KIB));
}

int cv_plan_create(cv_job *job, int code, cv_course *course, const cv_brief *brief, covey_plan **made) {
    covey_comm *comm = job->comm;
    covey_plan *plan = code == COVEY_OK ? malloc(sizeof *plan) : NULL;
    if (code == COVEY_OK && !plan)
        code = CV_OUT_OF_MEMORY(sizeof *plan);
    cv_term terms[] = {{NULL, plan ? course->largest_part : 0},
                       {NULL, plan ? course->most_parts : 0},
                       {NULL, plan ? cv_max(course->bytes[CV_FROM], course->bytes[CV_TO]) : 0},
                       {".algorithm", (uint64_t)brief->algorithm},
                       {".measure", brief->measure},
                       {"shared.memory", (uint64_t)comm->settings.shared_memory},
                       {"node.ranks", comm->settings.node_ranks}};
    code = cv_consent(job, code, terms, sizeof terms / sizeof *terms);
    if (code != COVEY_OK || !plan) {
        free(course);
        free(plan);
        return code;
    }
    course->largest_part = terms[0].value;
    course->most_parts = terms[1].value;
    course->largest_share = terms[2].value;
    *plan = (covey_plan){.resource.release = destroy,
                         .comm = comm,
                         .references = 1,
                         .number = comm->calls,
                         .course = course,
                         .kernels = comm->settings.array_kernels ? &cv_reference_kernels : cv_best_kernels()};
    cv_list_init(&plan->executions);
    comm->references++;
    /* After an error it is left to its guard, since messages may still be landing in its memory. */
    cv_scope_adopt(comm->scope, &plan->resource);
    CV_TRY(cv_plan_equip(plan, job, cv_tactic_guess(course, brief->algorithm)));
    describe(plan, brief);
    *made = plan;
    return COVEY_OK;
}

size_t covey_plan_bytes(const covey_plan *plan) {
    return plan ? cv_max(plan->course->bytes[CV_FROM], plan->course->bytes[CV_TO]) : 0;
}

size_t covey_plan_scratch_bytes(const covey_plan *plan) {
    return plan ? plan->scratch_bytes : 0;
}

const char *covey_plan_describe(const covey_plan *plan) {
    return plan ? plan->description : "no plan";
}

int covey_plan_free(covey_plan *plan) {
    if (!plan)
        return COVEY_OK;
    cv_endpoint *endpoint = plan->comm->endpoint;
    cv_lock(endpoint);
    cv_plan_release(plan);
    cv_unlock(endpoint);
    return COVEY_OK;
}
