"""All that is particular to KiDS: its bands, files and presets, and a synthetic copy."""
