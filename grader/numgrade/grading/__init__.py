"""From a course and students' work to grades."""
