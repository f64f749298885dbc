"""Running evaluations, and reporting on them from the log."""
