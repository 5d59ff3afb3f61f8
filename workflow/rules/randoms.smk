# A set-up is trained twice if validation uses it: for the survey, and independently for the mocks.
MODEL = f"{OUT}/models/{{purpose}}/{{setup}}.fits"
SURVEY_MODEL = MODEL.replace("{purpose}", "survey")
SELECTION = f"{OUT}/{{analysis}}/randoms/{{setup}}/selection.fits"
CLONES = f"{OUT}/bright/randoms/{{setup}}/clones.fits"


def is_calibrated(analysis, setup):
    return setup == ANALYSES[analysis].correction and ANALYSES[analysis].calibration.mocks > 0


def trains_on_galaxies(setup):
    """The paper's recipe uses each galaxy's own tracer values, where it has them."""
    recipe = CONFIG.setups[setup]
    return recipe.areas == "occupied" and set(recipe.tracers) & set(sources.own_columns(config))


def parent_catalogue(w):
    """The catalogue whose galaxies occupy the paper's cells.

    A calibrated set-up must treat a sample as it treats a mock, which has no parent.
    """
    occupied = CONFIG.setups[w.setup].areas == "occupied" and w.analysis == "bright"
    return CATALOGUE if occupied and not is_calibrated(w.analysis, w.setup) else []


rule train:
    input:
        **SKY,
        galaxies=lambda w: CATALOGUE if trains_on_galaxies(w.setup) else [],
    output:
        MODEL,
    log:
        f"{LOGS}/train/{{purpose}}_{{setup}}.log",
    conda:
        ENV
    params:
        recipe=lambda w: CONFIG.setups[w.setup].recipe(),
        seed=CONFIG.seed,
        code=code("train"),
    script:
        "../scripts/train.py"


rule selection:
    input:
        **SKY,
        model=SURVEY_MODEL,
        parent=parent_catalogue,
        samples=lambda w: each_sample(SAMPLE, w.analysis),
        randoms=lambda w: each_sample(own_randoms(SAMPLE, w.analysis), w.analysis),
    output:
        selection=SELECTION,
        weights=f"{OUT}/{{analysis}}/randoms/{{setup}}/weights.fits",
    log:
        f"{LOGS}/selection/{{analysis}}_{{setup}}.log",
    conda:
        ENV
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        code=code("selection"),
    script:
        "../scripts/selection.py"


rule clones:
    input:
        **SKY,
        model=SURVEY_MODEL,
        catalogue=CATALOGUE,
        table=CONFIG.survey.catalogue,
        randoms=own_randoms(CATALOGUE),
    output:
        CLONES,
    log:
        f"{LOGS}/clones/{{setup}}.log",
    conda:
        ENV
    params:
        factor=CONFIG.clones,
        positions=[CONFIG.survey.ra, CONFIG.survey.dec],
        seed=CONFIG.seed,
        code=code("clones"),
    script:
        "../scripts/clones.py"


CLONED = CONFIG.tracers and CONFIG.clones and CONFIG.setups[CONFIG.correction].method == "som"


rule randoms:
    input:
        expand(SELECTION, analysis="bright", setup=CONFIG.corrections_of("bright")),
        expand(CLONES, setup=[CONFIG.correction] if CLONED else []),
