"""Other tools' files: one module for each format, and `detect` to choose between them."""
