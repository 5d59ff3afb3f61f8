def measure_options(analysis, *more):
    return {key: settings(analysis)["measure"][key] for key in ("jackknife", "accuracy", *more)}


def measured(analysis, correction=None):
    """By default with the analysis's own correction, if it has one."""
    own = CONFIG.corrections_of(analysis)[:1] or [UNIFORM]
    return MEASURED.format(analysis=analysis, correction=correction or own[0])


def has_calibration(analysis):
    return bool(CONFIG.tracers) and ANALYSES[analysis].calibration.mocks > 0


def clustering_results(analysis):
    files = [
        RESULT,
        *expand(MEASURED, correction=CONFIG.corrections_of(analysis), allow_missing=True),
    ]
    if has_calibration(analysis) and ANALYSES[analysis].calibration.covariance_mocks:
        files += rules.mock_covariance.output
    return expand(files, analysis=analysis)


def origin(analysis):
    """The settings behind an analysis's w(θ), for its table to record."""
    own, setups = settings(analysis), CONFIG.corrections_of(analysis)[:1]
    return {
        "survey": config["survey"] if analysis == "bright" else config["tiles"],
        "samples": own["samples"],
        "tracers": config["tracers"],
        "correction": {name: config["setups"][name] for name in setups},
        "measure": own["measure"],
        "calibration": own["calibration"] if has_calibration(analysis) else None,
    }
