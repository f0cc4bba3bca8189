covey_suite(faults RANKS TCP)
