include: "functions/randoms.smk"


# A set-up is trained twice if validation uses it: for the survey, and independently for the mocks.
MODEL = f"{OUT}/models/{{purpose}}/{{setup}}.fits"
SURVEY_MODEL = MODEL.replace("{purpose}", "survey")
SELECTION = f"{OUT}/{{analysis}}/randoms/{{setup}}/selection.fits"
TERMS = f"{OUT}/{{analysis}}/randoms/{{setup}}/terms.ecsv"
CLONES = f"{OUT}/bright/randoms/{{setup}}/clones.fits"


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
        id=lambda w: [CONFIG.survey.id, CONFIG.survey.hdu] if w.analysis == "bright" else [],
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
        samples=each_sample(SAMPLE, "bright"),
        selection=SELECTION.replace("{analysis}", "bright"),
    output:
        CLONES,
    log:
        f"{LOGS}/clones/{{setup}}.log",
    conda:
        ENV
    params:
        samples=CONFIG.samples_of("bright"),
        factor=CONFIG.clones,
        hdu=CONFIG.survey.hdu,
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
