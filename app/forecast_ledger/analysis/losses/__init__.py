"""Losses and their differences, by origin and by period.

A sample is a mask of origins. `standings` gives the means that a board shows, and `issued` the
differences of pairs that verdicts are tested on.
"""
