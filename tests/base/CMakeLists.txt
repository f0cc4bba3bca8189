covey_suite(base)
