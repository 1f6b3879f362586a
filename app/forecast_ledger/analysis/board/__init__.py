"""The leaderboard, with its verdicts and warnings."""
