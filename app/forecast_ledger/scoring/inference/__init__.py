"""Tests and intervals for differences in loss."""
