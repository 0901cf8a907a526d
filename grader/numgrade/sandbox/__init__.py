"""The process boundary. Student code runs in a child of a clean fork server; only plain data comes back."""
