"""What a formula means. Names, shapes and the extended reals are settled here, once, for all that read a Statement."""
