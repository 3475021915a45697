"""Random draws, smoothers and resampling."""
