def study(w):
    return STUDIES[w.analysis][w.study]


def selection_file(analysis, bias):
    """The survey's δ_OR that is behind a bias."""
    setup = CONFIG.imprint(bias)[0]
    if setup == KNOWN:
        return SYNTHETIC["selection"]
    return [] if setup == CLEAN else SELECTION.format(analysis=analysis, setup=setup)


def imprints(w):
    return [selection_file(w.analysis, bias) for bias in study(w).settings(CONFIG)["biases"]]


def outcomes(analysis, names):
    """The inputs from which `wtheta.workflow.trials.outcome` opens some studies."""
    files, count = {}, ANALYSES[analysis].mocks.count
    for name in names:
        wanted = STUDIES[analysis][name]
        # Errors are slow to measure. Only the fits' coverage needs them for every mock.
        few = name == "errors" and not ANALYSES[analysis].fits
        parts = mock_batches(analysis, min(ERROR_MOCKS, count) if few else count)
        files[f"{name}_batches"] = expand(TRIAL, analysis=analysis, study=name, batch=parts)
        files[f"{name}_tables"] = [
            TABLES.format(analysis=analysis, study=wanted.tables, setup=setup, bias=bias)
            for setup, bias in filter(None, wanted.calibrations(CONFIG, analysis))
        ]
    return files


def study_settings(analysis, names):
    return {name: STUDIES[analysis][name].settings(CONFIG) for name in names}


def mock_batches_over(w):
    """The batch of fields that holds a batch of trials."""
    first = sources.numbers(w.batch)[0]
    return [b for b in mock_batches(w.analysis) if first in sources.numbers(b)]
