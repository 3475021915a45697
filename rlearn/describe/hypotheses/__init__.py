"""The classical tests, printed as R prints them."""
