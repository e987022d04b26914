"""Setting up, watching and backing up a service."""
