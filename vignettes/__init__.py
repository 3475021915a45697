"""The vignettes, installed as `rlearn._vignettes`."""
