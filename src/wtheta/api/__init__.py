"""The chain from tables to a blinded bias, which notebooks, the command and the rules share."""
