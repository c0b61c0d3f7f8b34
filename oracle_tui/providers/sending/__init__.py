"""Gets a question to a site: once, whole, and on the model that was asked for.

Start at `steps`. `states` is the state machine that every step and every request moves. The page's
controls are found by meaning and proven by their effect, in `picker`, `composer`, `attaching` and
`send_button`. `traffic` holds the page's request back while `request_check` reads it.
"""
