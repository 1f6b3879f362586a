"""The commands. Each module has one as `command`, or several in a group named `commands`.

Every run loads all these modules, so they import what is slow only inside a command.
"""
