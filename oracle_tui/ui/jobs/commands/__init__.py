"""What the Jobs tab's keys do. Start at `table`, which lists the functions of the other modules."""
