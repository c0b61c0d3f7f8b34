"""What a job does on any site until its question is accepted. `collecting` does the rest.

Start at `steps`. `sending` and `acceptance` get the question there.
"""
