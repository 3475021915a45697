"""Transitional."""
