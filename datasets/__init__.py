"""The bundled data, installed as `rlearn._data`. The TOML files describe and credit each set."""
