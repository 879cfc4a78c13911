"""The ventral pathway: from the retina to static proto-objects."""
