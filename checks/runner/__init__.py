"""From targets to results: one verdict per claim, in workers that can be killed."""
