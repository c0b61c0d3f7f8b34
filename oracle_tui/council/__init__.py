"""Reading the answers of a council together. `jobs.council` is what asks one.

Start at `opinions`. `overlap` finds what they share with no model call, and `comparison` asks a pi
model to set them against each other.
"""
