"""One piece of work on every device: what each costs, and which to choose."""
