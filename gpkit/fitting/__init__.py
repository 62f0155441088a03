"""`fit`: weigh many explanations of the readings, and average them."""
