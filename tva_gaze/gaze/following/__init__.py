"""Ours, beside the papers: keeping to the selected thing by its appearance."""
