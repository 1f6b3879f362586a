"""Twelve forecasts by two models, for which other libraries' answers are known."""

import numpy as np

Y = np.array([1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 1])
A = np.array([0.6, 0.4, 0.4, 0.7, 0.55, 0.2, 0.65, 0.7, 0.35, 0.9, 0.3, 0.45])
B = np.array([0.8, 0.3, 0.6, 0.6, 0.2, 0.3, 0.9, 0.4, 0.7, 0.8, 0.1, 0.5])
WEIGHTS = np.array([1.0, 2, 1, 1, 3, 1, 2, 1, 1, 1, 2, 1])
PERIODS = np.array([0, 0, 1, 2, 2, 2, 3, 4, 4, 5, 6, 7])
DIFFERENCES = (A - Y) ** 2 - (B - Y) ** 2
