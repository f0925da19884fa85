"""What a month of traffic costs, what a change does to that, and the limits that it is held to."""
