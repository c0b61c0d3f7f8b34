"""From an answer and its saved files to patches. Nothing here reads the project."""
