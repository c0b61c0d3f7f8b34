"""Oracle jobs, from a question to a saved answer. Start at `job.Job`, then `client`.

Front ends read jobs from the `store`, and change them through the `client`, which reaches the
`worker` process over a `connection`. There the `service` takes requests, the `scheduler` starts
jobs, and `run` takes one to its end.
"""
