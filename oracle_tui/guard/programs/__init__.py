"""What each known program would do. `table` lists them all; the other modules hold the details."""
