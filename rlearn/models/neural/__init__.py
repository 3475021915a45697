"""The perceptron, and networks of them."""
