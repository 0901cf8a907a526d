"""Python source as text and syntax: cutting it into statements, and slicing it. Nothing here runs it."""
