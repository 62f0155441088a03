"""What makes a figure live: the base class, its canvas in the browser, and points to drag."""
