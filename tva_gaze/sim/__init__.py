"""Simulated robots. They share no geometry with the controller, so sign errors cannot cancel."""
