"""R's random stream, bit for bit, and its distribution functions."""
