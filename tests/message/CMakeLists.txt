covey_suite(message RANKS TCP SINGLE)
