"""The bundled data, installed as `rlearn._data`. `catalogue.toml` describes and credits each set."""
