"""Read rows from files or Python objects, and write them back with fields added."""
