"""Takes a job's question to ChatGPT, Grok or a pi model, and brings back a proven answer.

`contract` says what the worker and a provider expect of each other. Start at
`site_runner.SiteRunner`, which does the `sending` and `collecting` on a `site.Site`.
"""
