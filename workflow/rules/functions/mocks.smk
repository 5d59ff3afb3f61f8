def mock_batches(analysis, count=None):
    mocks = ANALYSES[analysis].mocks
    return batches(count or mocks.count, mocks.batch)


def flask(analysis, variant="fiducial"):
    """The user's FLASK settings. Mocks with a changed spectrum are always our own."""
    return settings(analysis)["mocks"]["flask"] if variant == "fiducial" else None


def mock_files(analysis, wanted, variant="fiducial"):
    """What holds some batches of mocks."""
    if not flask(analysis, variant):
        return expand(FIELDS, analysis=analysis, variant=variant, batch=wanted)
    numbers = [k for batch in wanted for k in sources.numbers(batch)]
    fields = range(1, len(CONFIG.samples_of(analysis)) + 1)
    paths = expand(ANALYSES[analysis].mocks.flask.pattern, mock=numbers, field=fields)
    return [path for path in dict.fromkeys(paths) if Path(path).exists()] or paths


def mock_settings(analysis, variant="fiducial"):
    """The parameter from which `Inputs.mocks` opens them."""
    nside = ANALYSES[analysis].mocks.nside
    return dict(nside=nside, seed=CONFIG.seed, analysis=analysis, variant=variant)


def stored_mocks(analysis, variant="fiducial"):
    """The same for a rule that reads their galaxies or fields, which may be FLASK's."""
    return mock_settings(analysis, variant) | dict(flask=flask(analysis, variant))
