// The ping-pong in Boost.MPI.
#include "messages.h"

#include <boost/mpi.hpp>
#include <boost/serialization/vector.hpp>
#include <vector>

static std::vector<unsigned char> outgoing, incoming;

unsigned char *boost_resize_outgoing(size_t size) {
    outgoing.resize(size);
    return outgoing.data();
}

const unsigned char *boost_incoming(size_t *size) {
    *size = incoming.size();
    return incoming.data();
}

void boost_forget_incoming() {
    incoming.clear();
}

void boost_ping_pong(void *) {
    static const boost::mpi::communicator world;
    static const int rank = world.rank();
    if (rank == 0)
        world.send(1, 0, outgoing);
    world.recv(1 - rank, 0, incoming);
    if (rank == 1)
        world.send(0, 0, incoming);
}
