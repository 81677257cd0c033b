# The cost of starting.
message(hello)
