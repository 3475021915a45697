"""Convolutional networks, autoencoders and Boltzmann machines.

Parameters
----------
epochs
    The most passes over the training rows.
patience
    Training stops after this many passes without a better loss on the held-out rows.
learning_rate
    The size of each step. A larger one learns faster, but may overshoot.
validation
    The share of the rows held out to decide when to stop.
"""
