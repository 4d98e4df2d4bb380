"""One module for each method that applies to a goal about means. They are written as those in `methods` are."""
