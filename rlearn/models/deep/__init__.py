"""Convolutional networks, autoencoders and Boltzmann machines."""
