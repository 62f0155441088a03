"""Data, fits and pictures that several explorers share."""
