"""Manuscripts with no comments: their prose gives the hypotheses, and their formulas the sorts of the symbols."""
