"""What the kinds of policy share whose cases are the rows of one table, such as a matrix's contexts."""
