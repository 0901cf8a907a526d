"""A course on disk: its exercises, templates, translations and known solutions."""
