"""What an instructor does to an output folder: grade a download into it, and decide."""
