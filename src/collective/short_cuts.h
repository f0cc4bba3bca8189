/* Short cuts for the commonest blocking calls on a few dense items, which do without a job. They send what
 * the ordinary way would. CV_AGAIN means that the call is to go on in the ordinary way. */
#ifndef CV_COLLECTIVE_SHORT_CUTS_H
#define CV_COLLECTIVE_SHORT_CUTS_H

#include "collective/call.h"

/* For a rank whose whole part is one message, as half of all ranks' is. */
int cv_bcast_quickly(covey_comm *comm, int root, const covey_data *data);

/* How far an all-reduction got before a message did not go or come at once. */
typedef struct cv_head_start {
    bool has_begun, has_sent;
    int number, step;
    cv_parcel partial;
    _Alignas(CV_STOCK_ALIGNMENT) char room[CV_PACKET_LIMIT];
} cv_head_start;

int cv_allreduce_quickly(covey_comm *comm, const covey_op *op, const covey_data *in, const covey_data *out,
                         cv_head_start *start);

#endif
