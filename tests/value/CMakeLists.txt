covey_suite(value)
