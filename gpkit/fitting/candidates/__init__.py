"""The kernels to weigh under one hypothesis, and the evidence for each."""
