"""The Gradescope host: writing an autograder, and what it does with one submission."""
