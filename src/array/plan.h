/* A plan is a course, a choice of how to run it, and the memory for that. */
#ifndef CV_ARRAY_PLAN_H
#define CV_ARRAY_PLAN_H

#include "array/commons.h"
#include "array/course.h"

#include <covey/array.h>

enum { CV_SUBJECT_ROOM = 160, CV_DESCRIPTION_ROOM = 512 };

/* What measuring may vary. The ranks agree on it. */
typedef struct cv_tactic {
    int algorithm;     /* never COVEY_EXCHANGE_AUTO */
    size_t tile_bytes; /* the course may need smaller ones */
    bool streams;
} cv_tactic;

/* What the user asked for. */
typedef struct cv_brief {
    int algorithm;
    bool measure;
    char subject[CV_SUBJECT_ROOM]; /* the problem in words */
    uint64_t fingerprint;          /* of the whole problem, the same on all ranks */
} cv_brief;

struct covey_plan {
    cv_resource resource;
    covey_comm *comm;
    size_t references; /* the program's, and one for each execution */
    uint64_t number;   /* of the call that made it */
    cv_link executions;

    cv_course *course; /* at the start of a malloc block */
    cv_tactic tactic;
    const cv_kernels *kernels;
    cv_load loads[CV_WAY_COUNT];

    /* Tiles are packed into the outbox, whose slots neighbours read in place. Messages land in the inbox. */
    cv_commons outbox;
    unsigned char *inbox, *staging; /* one block; staging has two slots */
    size_t slot_bytes, slot_count;
    struct cv_pipeline *pipeline;
    struct cv_paging *paging;

    size_t scratch_bytes;
    char description[CV_DESCRIPTION_ROOM];
};

/* The checks that every kind of plan needs. It replaces COVEY_EXCHANGE_AUTO with the setting. */
int cv_check_brief(const covey_comm *comm, size_t item_bytes, int setting, cv_brief *brief);

/* The last step of a blocking collective job; `code` is as for cv_consent. It takes over the course, which
 * may be NULL after an error. */
int cv_plan_create(cv_job *job, int code, cv_course *course, const cv_brief *brief, covey_plan **made);

/* A step of such a job: sets the plan up for a tactic, in place of any earlier one. */
int cv_plan_equip(covey_plan *plan, cv_job *job, cv_tactic tactic);

/* With the lock. */
void cv_plan_release(covey_plan *plan);

/* The tactic that serves a course well without measuring. */
cv_tactic cv_tactic_guess(const cv_course *course, int algorithm);

#endif
