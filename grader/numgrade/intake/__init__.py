"""From whatever a class handed in to each student's work on each exercise. Nothing here runs it."""
