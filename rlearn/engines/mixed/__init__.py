"""The likelihoods of mixed models, after Bates, Maechler, Bolker and Walker (2015, J. Stat. Software 67)."""
