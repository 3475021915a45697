"""Mixed models, as in lme4 and lmerTest."""
