def measure_options(analysis, *more):
    return {key: settings(analysis)["measure"][key] for key in ("jackknife", "accuracy", *more)}


def measured(analysis, correction=None):
    """By default with the analysis's own correction, if it has one."""
    own = CONFIG.corrections_of(analysis)[:1] or [UNIFORM]
    return MEASURED.format(analysis=analysis, correction=correction or own[0])


def compared(w):
    return [measured(w.analysis, setup) for setup in CONFIG.corrections_of(w.analysis)[1:]]


def uncorrected(w):
    return {"tracers": maps_of(w.analysis)}


def is_validated(analysis):
    """Whether the validation is part of its results' verdict."""
    return analysis in CORRECTED and analysis in FITTED


def has_calibration(analysis):
    return analysis in CORRECTED and ANALYSES[analysis].calibration.mocks > 0


def clustering_results(analysis):
    files = [
        RESULT,
        *expand(MEASURED, correction=CONFIG.corrections_of(analysis), allow_missing=True),
    ]
    if has_calibration(analysis) and ANALYSES[analysis].calibration.covariance_mocks:
        files += rules.mock_covariance.output
    files += [] if analysis in CONFIG.catalogues else DATA_VECTOR
    return expand(files, analysis=analysis)


def finished(analysis):
    """The inputs from which `Inputs.result` opens an analysis's w(θ) and its correction."""
    own = galaxies_of(analysis) | {"result": RESULT.format(analysis=analysis)}
    return own | (corrected(analysis) if analysis in CORRECTED else {})


def between(analysis):
    """How correlations between catalogues are calibrated."""
    mocks = ANALYSES[analysis].calibration.mocks
    return {"cross": CONFIG.all_cross(analysis), "mocks": mocks, "seed": CONFIG.seed}


def origin(analysis):
    """The settings behind an analysis's w(θ), for its table to record."""
    own, setups = settings(analysis), CONFIG.corrections_of(analysis)[:1]
    return {
        "survey": config["tiles"] if analysis == "lrg" else own["survey"],
        "samples": own["samples"],
        "tracers": data(analysis)["tracers"],
        "correction": {name: data(analysis)["setups"][name] for name in setups},
        "measure": own["measure"],
        "calibration": own["calibration"] if has_calibration(analysis) else None,
    }
