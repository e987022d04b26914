"""Who may call: roles, keys and logins."""
