"""What a job does on any site: send once, wait, prove the answer whole, and save its files.

Start at `steps`. `sending` and `acceptance` get the question there, and `recovery` finds it again
after a crash. `waiting` ends when the site's record, or else `page_fallback`, proves the answer.
"""
