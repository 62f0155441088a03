"""What the readings may hold besides a smooth curve and even noise: one explanation a file."""
