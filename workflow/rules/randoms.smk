include: "functions/randoms.smk"


# A set-up is trained twice if validation uses it: for the survey, and independently for the mocks.
MODEL = f"{OUT}/models/{{purpose}}/{{setup}}.fits"
SURVEY_MODEL = MODEL.replace("{purpose}", "survey")
SELECTION = f"{OUT}/{{analysis}}/randoms/{{setup}}/selection.fits"
TERMS = f"{OUT}/{{analysis}}/randoms/{{setup}}/terms.ecsv"
CLONES = f"{OUT}/{{analysis}}/randoms/{{setup}}/clones.fits"


rule train:
    input:
        **SKY,
        parent=lambda w: CATALOGUE if trains_on_galaxies(w.setup) else [],
    output:
        MODEL,
    log:
        f"{LOGS}/train/{{purpose}}_{{setup}}.log",
    conda:
        ENV
    params:
        setup=lambda w: config["setups"][w.setup],
        stamps=lambda w: sources.stamps(own_code(w.setup), ()),
        seed=CONFIG.seed,
        code=code("train"),
    script:
        "../scripts/train.py"


rule selection:
    input:
        unpack(galaxies),
        tracers=TRACERS,
        model=SURVEY_MODEL,
        parent=parent_catalogue,
        tables=source_tables,
    output:
        selection=SELECTION,
        weights=f"{OUT}/{{analysis}}/randoms/{{setup}}/weights.fits",
        terms=TERMS,
    log:
        f"{LOGS}/selection/{{analysis}}_{{setup}}.log",
    conda:
        ENV
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        source=source_settings,
        code=code("selection"),
    script:
        "../scripts/selection.py"


rule clones:
    input:
        unpack(galaxies),
        unpack(lambda w: corrected(w.analysis, w.setup)),
        parent=lambda w: CATALOGUE if w.analysis == "bright" else [],
        parent_randoms=lambda w: own_randoms(CATALOGUE, w.analysis),
        tables=source_tables,
    output:
        CLONES,
    log:
        f"{LOGS}/clones/{{analysis}}_{{setup}}.log",
    conda:
        ENV
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        source=source_settings,
        factor=lambda w: ANALYSES[w.analysis].clones,
        seed=CONFIG.seed,
        code=code("clones"),
    script:
        "../scripts/clones.py"


rule randoms:
    input:
        [exports_of(analysis) for analysis in ANALYSES],
