"""Turn an answer that fails into one that may be delivered."""
