"""What to look for: tasks, their words, teaching and explanation."""
