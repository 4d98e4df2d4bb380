"""A test oracle: it holds floating-point code against certified values, at inputs chosen to hurt."""
