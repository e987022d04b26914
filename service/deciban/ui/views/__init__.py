"""A module for each part of the site. `ui/table.py` gives them their paths and permissions."""
