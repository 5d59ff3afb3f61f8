def study(w):
    return STUDIES[w.analysis][w.study]


def imprints(analysis, contaminations):
    """The δ_OR that is behind each of some contaminations."""
    setups = [CONFIG.imprint(name, analysis)[0] for name in factors(analysis, contaminations)]
    return [
        (
            SYNTHETIC["selection"]
            if setup == KNOWN
            else SELECTION.format(analysis=analysis, setup=setup)
        )
        for setup in setups
    ]


def factors(analysis, contaminations):
    return {name: CONFIG.imprint(name, analysis)[1] for name in contaminations if name != CLEAN}


def contaminations(w):
    return [name for name, _ in study(w).rows]


def analysis_of(w):
    return w.suffix.removeprefix("_") or "bright"


def outcomes(analysis, names):
    """The inputs from which `Inputs.outcome` opens some studies."""
    files, count = {}, ANALYSES[analysis].mocks.count
    for name in names:
        wanted = STUDIES[analysis][name]
        # Errors are slow to measure. Only the fits' coverage needs them for every mock.
        few = name == "errors" and not ANALYSES[analysis].fits
        parts = mock_batches(analysis, min(ERROR_MOCKS, count) if few else count)
        files[f"{name}_batches"] = expand(RECOVERED, analysis=analysis, study=name, batch=parts)
        files[f"{name}_tables"] = [
            TABLES.format(analysis=analysis, study=wanted.tables, setup=setup, contamination=start)
            for setup, start in filter(None, wanted.calibrations(CONFIG, analysis))
        ]
    return files


def study_settings(analysis, names):
    return {name: STUDIES[analysis][name].settings for name in names}


def mock_batches_over(w):
    """The batch of fields that holds a batch of recoveries."""
    first = sources.numbers(w.batch)[0]
    return [b for b in mock_batches(w.analysis) if first in sources.numbers(b)]
