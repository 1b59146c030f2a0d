"""The rules of every board, its positions as text and as hashes, and matches between players."""
