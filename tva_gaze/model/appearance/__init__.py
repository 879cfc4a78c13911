"""Ours, beside the papers: what one particular thing looks like, as short-term memory holds it."""
