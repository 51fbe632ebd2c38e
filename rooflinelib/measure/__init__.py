"""Measure this machine and programs on it. Nothing here is reachable from the served page."""
