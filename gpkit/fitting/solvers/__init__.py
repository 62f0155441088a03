"""Ways to fit more rows than exact conditioning can afford."""
