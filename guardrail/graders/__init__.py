"""The built-in graders. Each is a table of the policy."""
