import inspect


def is_calibrated(analysis, setup):
    return setup == ANALYSES[analysis].correction and ANALYSES[analysis].calibration.mocks > 0


def setup_of(w):
    return CONFIG.data_of(owner(w)).setups[w.setup]


def training_galaxies(w):
    """The paper's recipe uses each galaxy's own tracer values, where it has them."""
    recipe, own = setup_of(w), sources.own_columns(data(owner(w)))
    return catalogue(owner(w)) if recipe.needs_galaxies and set(recipe.tracers) & set(own) else []


def models(analysis, setups, purpose="survey"):
    return expand(MODEL, home=home(analysis), purpose=purpose, setup=setups)


def parent_catalogue(w):
    """The catalogue whose galaxies occupy the paper's cells.

    A calibrated set-up must treat a sample as it treats a mock, which has no parent.
    """
    occupied = setup_of(w).needs_galaxies and not is_calibrated(w.analysis, w.setup)
    return catalogue(w.analysis) if occupied else []


def source_tables(w):
    """The table that each sample was cut from."""
    if w.analysis != "lrg":
        table = data(w.analysis)["survey"]["catalogue"]
        return [table for _ in CONFIG.samples_of(w.analysis) if table]
    return [f"{OUT}/lrg/members/{name}.fits" for name, _, _ in CONFIG.lrg.bins.values()]


def source_settings(w):
    """Where those tables are in their files, and their columns of IDs and positions."""
    if w.analysis == "lrg":
        return {"hdu": None, "columns": []}
    survey = CONFIG.data_of(w.analysis).survey
    return {"hdu": survey.hdu, "columns": [survey.id, [survey.ra, survey.dec]]}


def corrected(analysis, setup=None):
    """The inputs from which `Inputs.correction` opens a set-up; by default the analysis's own."""
    setup = setup or ANALYSES[analysis].correction
    return dict(
        tracers=sky_of(analysis)["tracers"],
        model=models(analysis, setup)[0],
        selection=SELECTION.format(analysis=analysis, setup=setup),
    )


def exports_of(analysis):
    files = expand(SELECTION, analysis=analysis, setup=CONFIG.corrections_of(analysis))
    if files and ANALYSES[analysis].clones:
        files.append(CLONES.format(analysis=analysis, setup=ANALYSES[analysis].correction))
    return files


def own_code(w):
    """The file of a method from outside the package, which no digest covers."""
    outside = ":" in setup_of(w).method
    return [inspect.getfile(setup_of(w).kind)] if outside else []
