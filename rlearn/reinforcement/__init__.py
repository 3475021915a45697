"""Learning to act from rewards.

Parameters
----------
gamma
    What a reward is worth for each step that it lies ahead. Near 0 only the next reward counts;
    near 1 distant ones count almost fully.

References
----------
Sutton and Barto (2018), Reinforcement Learning: An Introduction, chapters 3, 4 and 6.
"""
