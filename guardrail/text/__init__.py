"""Plain-text tools that every grader shares."""
