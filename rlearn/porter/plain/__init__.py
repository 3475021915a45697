"""Plain Python: a literal port, rewritten by what its values were seen to be."""
