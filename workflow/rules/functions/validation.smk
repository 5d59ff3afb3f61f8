def study(w):
    return STUDIES[w.analysis][w.study]


def imprints(w):
    """The survey's δ_OR for each bias of a study."""
    setups = [setup for setup, _ in study(w).settings(CONFIG)["biases"].values()]
    return [
        SYNTHETIC["selection"] if setup == KNOWN else SELECTION.format(setup=setup, **w)
        for setup in setups
    ]


def outcomes(analysis, names):
    """The inputs from which `wtheta.workflow.trials.outcome` opens some studies."""
    files, count = {}, ANALYSES[analysis].mocks.count
    for name in names:
        wanted = STUDIES[analysis][name]
        # Errors are slow to measure. Only the fits' coverage needs them for every mock.
        few = name == "errors" and not ANALYSES[analysis].fits
        parts = mock_batches(analysis, min(ERROR_MOCKS, count) if few else count)
        setups = list(wanted.calibrated.values()) if has_calibration(analysis) else []
        files[f"{name}_batches"] = expand(TRIAL, analysis=analysis, study=name, batch=parts)
        files[f"{name}_tables"] = expand(
            TABLES, analysis=analysis, study=wanted.tables, setup=setups
        )
    return files


def study_settings(analysis, names):
    return {name: STUDIES[analysis][name].settings(CONFIG) for name in names}


def mock_batches_over(w):
    """The batch of fields that holds a batch of trials."""
    first = sources.numbers(w.batch)[0]
    return [b for b in mock_batches(w.analysis) if first in sources.numbers(b)]
