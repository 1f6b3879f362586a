"""ForecastBench's JSON files."""
