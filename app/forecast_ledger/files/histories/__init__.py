"""Reads whole sets of events, forecasts and outcomes from the layouts that people have."""
