"""Equations that a client can type into an instrument, fitted by least squares."""
