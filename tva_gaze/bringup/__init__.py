"""Launching the graph, and checking a robot before it."""
