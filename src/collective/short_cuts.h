/* Short cuts for the commonest blocking calls on a few dense items, which do without a job. They send what
 * the ordinary way would. CV_AGAIN means that the call is to go on in the ordinary way, which also refuses
 * any bad argument. */
#ifndef CV_COLLECTIVE_SHORT_CUTS_H
#define CV_COLLECTIVE_SHORT_CUTS_H

#include "collective/call.h"

enum { CV_MOST_QUICK_PARTS = 8 };

/* How far a call got before a message did not go or come at once. */
typedef struct cv_head_start {
    bool has_begun, has_sent;
    int number;
    int step; /* of a reduction's schedule, or the first rank still to be dealt with */
    size_t counts[CV_MOST_QUICK_PARTS]; /* of the gathered parts, which are in their place */
    cv_parcel partial;
    _Alignas(CV_STOCK_ALIGNMENT) char room[CV_PACKET_LIMIT];
} cv_head_start;

/* For a rank whose whole part is one message, as half of all ranks' is. */
int cv_bcast_quickly(covey_comm *comm, const cv_order *order, cv_head_start *start);

/* For the linear algorithms. */
int cv_scatter_quickly(covey_comm *comm, const cv_order *order, cv_head_start *start);
int cv_gather_quickly(covey_comm *comm, const cv_order *order, cv_head_start *start);

int cv_allreduce_quickly(covey_comm *comm, const cv_order *order, cv_head_start *start);

/* cv_call_run, after one of these. */
static inline int cv_call_run_after(int (*short_cut)(covey_comm *, const cv_order *, cv_head_start *),
                                    covey_comm *comm, const cv_order *order) {
    cv_head_start start;
    start.has_begun = false;
    const bool is_plain =
        comm && comm->remote_size == 0 && comm->size > 1 && order->root >= 0 && order->root < comm->size;
    const int code = is_plain ? short_cut(comm, order, &start) : CV_AGAIN;
    if (code != CV_AGAIN)
        return code;
    cv_order rest = *order;
    rest.head_start = start.has_begun ? &start : NULL;
    return cv_call_run(comm, &rest);
}

#endif
