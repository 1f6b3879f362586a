"""The list of a study's events, and the page of one."""
