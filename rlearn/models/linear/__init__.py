"""Models with a linear predictor: their inference, influence measures, tables of terms, and selection."""
