"""A synthetic KiDS, as the files of the real release."""
