"""Every feature through each interface, on random data of a usual size and of ten times that."""
