"""A narrator of business metrics, as a subject for live suites. All its data is synthetic."""
