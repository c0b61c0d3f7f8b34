"""Answers a job with one of pi's models, without a browser. Start at `runner`."""
