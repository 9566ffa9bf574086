"""Batch analyses of files: the Python API behind the analysis commands."""
