"""What every kind shares whose cases are the rows of a table."""
