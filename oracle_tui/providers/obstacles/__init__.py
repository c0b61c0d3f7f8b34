"""What can stand in a job's way on any site, before or after it sends.

`loading` tells a usable page from a human check, a sign-out or an outage. `blockers` and `dialogs`
deal with what covers the page, `limits` with a spent allowance, and `pauses` waits for the user.
"""
