covey_suite(array RANKS TCP)
