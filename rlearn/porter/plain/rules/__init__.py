"""The rules, by area. Every module here is imported, and so enters its rules in the table."""
