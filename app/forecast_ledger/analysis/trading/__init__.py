"""What a plan's decision rules would have earned."""
