"""The Python process that serves one pi session. Start at `startup`, then `host.Host`.

`guard`, `oracle`, `side` and `advisor` each connect a feature to pi's events in a `setup(host)`.
`calls` runs tools and commands, `wake_ups` delivers ended jobs, and `windows` opens the window.
"""
