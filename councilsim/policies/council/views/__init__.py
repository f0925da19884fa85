"""A council's grid, figures and part of the report."""
