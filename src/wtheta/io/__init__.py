"""Reading and writing files. No other part of the package touches one."""
