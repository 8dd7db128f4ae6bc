"""One module a framework: convert messages, call the guard, convert back."""
