"""Gets the answer to a question that a site has accepted, and proves that it is whole.

Start at `steps`. `waiting` observes the record, the page and the traffic, and does what the pure
function in `verdict` tells it to. `recovery` finds the question again after a crash.
"""
