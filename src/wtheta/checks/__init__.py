"""What decides whether a result can be trusted. The report only shows it."""
