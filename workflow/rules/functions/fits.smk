def fit_settings(analysis):
    shared = {"cosmology": settings(analysis)["cosmology"]}
    return {
        name: fit | shared | {"family": CONFIG.lrg.bins[name][0] if analysis == "lrg" else ""}
        for name, fit in settings(analysis)["fits"].items()
    }


def validated_fits(analysis):
    """The fitted samples that have mocks."""
    samples = ANALYSES[analysis].validation.samples if analysis in CORRECTED else []
    return {name: fit for name, fit in fit_settings(analysis).items() if name in samples}


def exports(state):
    return dict(
        table=f"{OUT}/fits/bias_{state}.ecsv",
        chains=directory(f"{OUT}/fits/chains_{state}"),
        sacc=f"{OUT}/fits/wtheta_{state}.sacc",
    )
