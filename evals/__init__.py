"""Offline grading: trace readers, suites, gates, reports and the command line."""
