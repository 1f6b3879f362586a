"""One module for each command, named after it, with the click command as `command`.

A module imports what it needs only when its command runs, so that `--help` is quick.
"""
