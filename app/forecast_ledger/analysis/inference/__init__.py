"""Tests of pairs of forecasters, on a fixed sample or at any time."""
