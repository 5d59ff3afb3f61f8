include: "functions/randoms.smk"


# A set-up is trained twice if validation uses it: for the survey, and independently for the mocks.
MODEL = f"{OUT}/{{home}}models/{{purpose}}/{{setup}}.fits"
SELECTION = f"{OUT}/{{analysis}}/randoms/{{setup}}/selection.fits"
TERMS = f"{OUT}/{{analysis}}/randoms/{{setup}}/terms.ecsv"
CLONES = f"{OUT}/{{analysis}}/randoms/{{setup}}/clones.fits"


rule train:
    input:
        unpack(sky),
        parent=training_galaxies,
    output:
        MODEL,
    log:
        f"{LOGS}/train/{{home}}{{purpose}}_{{setup}}.log",
    conda:
        ENV
    params:
        setup=lambda w: data(owner(w))["setups"][w.setup],
        stamps=lambda w: sources.stamps(own_code(w), ()),
        seed=CONFIG.seed,
        code=code("train"),
    script:
        "../scripts/train.py"


rule selection:
    input:
        unpack(galaxies),
        tracers=lambda w: sky(w)["tracers"],
        model=lambda w: models(w.analysis, w.setup)[0],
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
        parent=lambda w: catalogue(w.analysis),
        parent_randoms=lambda w: own_randoms(CATALOGUE.format(**w), w.analysis),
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
        [exports_of(analysis) for analysis in CORRECTED],
