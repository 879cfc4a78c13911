"""The dorsal pathway: from motion energy to dynamic proto-objects."""
