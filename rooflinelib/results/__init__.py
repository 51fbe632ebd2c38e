"""What measuring gives, in words, tables and files. It runs nothing, so the page may show it."""
