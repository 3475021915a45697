"""R source to Python source: first literally, then as plainly as trial runs confirm."""
