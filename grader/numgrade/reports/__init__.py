"""The pages and tables of an output folder."""
