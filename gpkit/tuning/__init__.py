"""Choosing a GP's parameters: the likelihood and its gradient, an optimiser and a sampler."""
