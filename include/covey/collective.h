/* Collective calls. All ranks of a communicator make them in the same order. */
#ifndef COVEY_COLLECTIVE_H
#define COVEY_COLLECTIVE_H

#include <covey/message.h>

/** Returns once every rank, of both sides on an intercommunicator, has called it. */
COVEY_API int covey_barrier(covey_comm *comm);
COVEY_API int covey_ibarrier(covey_comm *comm, covey_future **future);

#endif
