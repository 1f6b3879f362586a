"""Whether forecasts mean what they say."""
