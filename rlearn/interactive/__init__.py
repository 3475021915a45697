"""rlearn among other tools: IPython, scikit-learn, and the vignettes."""
