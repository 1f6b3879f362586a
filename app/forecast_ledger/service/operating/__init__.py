"""What a server does besides answering requests: settings, start-up and background work."""
