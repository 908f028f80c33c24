"""The values that all the other packages pass around."""
