"""From a study's state and a plan to results."""
