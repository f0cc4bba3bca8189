covey_suite(collective RANKS TCP)
