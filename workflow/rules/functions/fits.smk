def fit_settings(analysis):
    """The arguments of `fit_bias` for each of an analysis's fits, by the fit's name."""
    own, fitting = settings(analysis)["fits"], dict(settings(analysis)["fitting"])
    joint = fitting.pop("joint") or fitting["cross"]
    families = {name: z_bin[0] for name, z_bin in CONFIG.lrg.bins.items()} if CONFIG.lrg else {}
    return {
        (f"joint-{analysis}" if len(names) > 1 else names[0]): {
            "samples": names,
            **{key: {name: own[name][key] for name in names} for key in own[names[0]]},
            "family": {name: families.get(name, "") for name in names},
            "cosmology": settings(analysis)["cosmology"],
            **fitting,
        }
        for names in ([list(own)] if joint else [[name] for name in own])
    }


def fitted_vectors(analyses):
    """The files that hold those analyses' samples, with the covariance that is fitted."""
    groups = dict.fromkeys(CONFIG.group_of(analysis)[0] for analysis in analyses)
    return [f"{OUT}/{group}/data_vector.fits" for group in groups]


def validated_fits(analysis):
    """The fitted samples that have mocks."""
    samples = ANALYSES[analysis].validation.samples if analysis in CORRECTED else []
    return {name: fit for name, fit in settings(analysis)["fits"].items() if name in samples}


def true_biases():
    """Of the fitted samples of a synthetic survey."""
    made = CONFIG.synthetic
    biases = {"bright": made.bias, "lrg": made.red_bias} if made else {}
    return {name: biases[a] for a in FITTED if a in biases for name in ANALYSES[a].fits}


def analysis_state():
    """What a record of unblinding holds, but for the data. The code is all that leads to a bias."""
    steps = "footprint samples redshifts tracers patches train selection measure calibrate result"
    steps += " read_tiles candidates red_sequence red_samples red_bins" * bool(CONFIG.lrg)
    digests = map(digest, [*steps.split(), "data_vector", "fit"])
    return {"key_path": KEY, "config": SETTINGS, "code": " ".join(digests)}


def exports(state):
    return dict(
        table=f"{OUT}/fits/bias_{state}.ecsv",
        chains=directory(f"{OUT}/fits/chains_{state}"),
        sacc=f"{OUT}/fits/wtheta_{state}.sacc",
    )
