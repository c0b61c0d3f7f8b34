"""The side agent of `/ooc`: a read-only copy of pi's agent. Start at `agent.SideAgent`.

A `thread` calls the model and the `toolbox`, and records a `transcript`. Windows and terminals
follow it through `client` and `server`, on a running pi or a `saved` session.
"""
