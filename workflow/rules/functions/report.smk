def sections():
    wanted = {
        "survey": True,
        **{f"randoms_{setup}": True for setup in CONFIG.corrections_of("bright")},
        "clones": CLONED and CONFIG.survey.redshift,
        "clustering_bright": True,
        "reference": CONFIG.reference,
        "crosscheck": CONFIG.tracers,
        "validation": CONFIG.tracers,
        "red_sequence": CONFIG.lrg,
        "weights": CONFIG.lrg and CONFIG.tracers,
        "clustering_lrg": CONFIG.lrg,
        "fits": FITS,
    }
    return [f"{FIGURES}/{name}" for name, shown in wanted.items() if shown]
