"""Ways to estimate a Selection from galaxies and tracers, and randoms drawn from one."""
