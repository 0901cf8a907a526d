"""The page on which people mark written answers and settle open questions: `numgrade mark`."""
