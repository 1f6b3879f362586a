"""Reads events, forecasts and outcomes from the layouts that other people keep them in."""
