"""Generates sonde's wrappers from installed headers and libraries."""
