"""Tasks, and the processes and clusters that do them."""
