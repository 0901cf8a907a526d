"""The code that runs beside the student's: it loads their work, calls it and watches it. It holds no secret."""
