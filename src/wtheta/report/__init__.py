"""The report. Each topic's words and figures are in one module."""
