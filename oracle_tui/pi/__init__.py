"""Everything that knows pi: its bridge, its sessions, its installation. Start at `primitives.Pi`.

`bridge/` is the JavaScript that runs inside pi and only relays; `manifest` says what it registers.
`hosts` finds a running pi, and `helper` starts one of our own.
"""
