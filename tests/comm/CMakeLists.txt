covey_suite(comm RANKS TCP SINGLE)
