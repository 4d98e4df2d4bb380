"""One module for each method of proof.

Each has a NAME for reports, a RANK that says how early it is asked, and `moves(goal, search)`, which yields Moves.
`search.allowance` is the greatest cost that is worth offering.
"""
