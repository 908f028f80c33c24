"""The fault drill: real processes are hit while clients write, and then the books are checked."""
