"""The Studies tab. `catalogue` and `charts` need no widgets, and serve the command line too."""
