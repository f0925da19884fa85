"""A council's widgets."""
