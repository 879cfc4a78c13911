"""The `tva-gaze` command."""
