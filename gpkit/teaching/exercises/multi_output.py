"""Checks for lesson 12."""

import numpy as np

from gpkit.teaching.exercises.checker import Exercise

output_covariance = Exercise(
    right=[[4, -6], [-6, 25]],
    lesson="The correlation is -6 / (2 × 5) = -0.6. Only the shared curve links the two.",
    hint="B = W Wᵀ + diag(own²), with the column W = (2, -3) and own = (0, 4).",
    mistakes={
        "That is the shared part. Sensor 1's own curve adds to its variance.": [[4, -6], [-6, 9]],
        "The own curve has sd 4, so it adds 4² to the variance.": [[4, -6], [-6, 13]],
        "One rises when the other falls, so their covariance is negative.": [[4, 6], [6, 25]],
        "Variances add, and sds do not: 3² + 4², not (3 + 4)².": [[4, -6], [-6, 49]],
    },
)

_B = np.array([[1.0, -0.6], [-0.6, 2.0]])
_K = np.array([[1.0, 0.8, 0.3], [0.8, 1.0, 0.7], [0.3, 0.7, 1.0]])
joint_matrix = Exercise(
    right=lambda K, B, sensor: K * B[np.ix_(sensor, sensor)],
    probe=lambda joint: joint(_K.copy(), _B.copy(), np.array([0, 1, 1])),
    lesson="Nothing here needs the sensors to be read at the same times, or equally often.",
    hint="Entry (p, q) is K[p, q] × B[sensor[p], sensor[q]]. Try B[sensor][:, sensor].",
    mistakes={
        "A sum would link readings however far apart in time. Multiply.": lambda K, B, s: K + B[np.ix_(s, s)],
        "Multiply entry by entry, with *, not with @.": lambda K, B, s: K @ B[np.ix_(s, s)],
        "B[sensor, sensor] picks only diagonal entries. Use B[sensor][:, sensor].": lambda K, B, s: (
            K * B[s, s]
        ),
        "np.kron suits sensors that are all read at the same times. Here each reading has its own row.": (
            lambda K, B, s: np.kron(B, K)
        ),
    },
)

correlation_needed = Exercise(
    right=np.sqrt(0.75),
    rtol=0.01,
    lesson="A correlation of 0.5 would take only 13% off the sd. Borrowing pays between close relatives.",
    hint="Solve √(1 - ρ²) = 0.5.",
    mistakes={
        "That is ρ². Take its square root.": 0.75,
        "That halves the variance. To halve the sd, leave a quarter of the variance.": np.sqrt(0.5),
        "The sd that remains is √(1 - ρ²), not 1 - ρ.": 0.5,
    },
)
