"""Findings and tables in the forms that people read: plain text, SVG and CSV."""
