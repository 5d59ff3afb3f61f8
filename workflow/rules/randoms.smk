MODEL = f"{OUT}/randoms/{{setup}}/model.fits"
SELECTION = f"{OUT}/randoms/{{setup}}/selection/{{sample}}.fits"
WEIGHTS = f"{OUT}/randoms/{{setup}}/weights/{{sample}}.fits"
CLONES = f"{OUT}/randoms/{{setup}}/clones.fits"

MODEL_INPUTS = dict(
    model=MODEL,
    footprint=FOOTPRINT,
    tracers=TRACERS,
    catalogue=CATALOGUE,
)


rule train:
    input:
        footprint=FOOTPRINT,
        tracers=TRACERS,
        galaxies=lambda w: CATALOGUE if CONFIG.setups[w.setup].areas == "occupied" else [],
    output:
        MODEL,
    log:
        f"{OUT}/logs/train/{{setup}}.log",
    conda:
        ENV
    params:
        recipe=lambda w: config["setups"][w.setup],
        seed=CONFIG.seed,
        purpose="survey",
        code=code("train"),
    script:
        "../scripts/train.py"


rule selection:
    input:
        **MODEL_INPUTS,
        samples=expand(SAMPLE, sample=CONFIG.samples),
        randoms=expand(own_randoms(SAMPLE), sample=CONFIG.samples),
    output:
        selections=expand(SELECTION, sample=CONFIG.samples, allow_missing=True),
        weights=expand(WEIGHTS, sample=CONFIG.samples, allow_missing=True),
    log:
        f"{OUT}/logs/selection/{{setup}}.log",
    conda:
        ENV
    params:
        samples=list(CONFIG.samples),
        code=code("selection"),
    script:
        "../scripts/selection.py"


rule clones:
    input:
        **MODEL_INPUTS,
        table=CONFIG.survey.catalogue,
        randoms=own_randoms(CATALOGUE),
    output:
        CLONES,
    log:
        f"{OUT}/logs/clones/{{setup}}.log",
    conda:
        ENV
    params:
        factor=CONFIG.clones,
        positions=[CONFIG.survey.ra, CONFIG.survey.dec],
        seed=CONFIG.seed,
        code=code("clones"),
    script:
        "../scripts/clones.py"


rule randoms:
    input:
        expand(SELECTION, setup=CONFIG.corrections, sample=CONFIG.samples),
        expand(CLONES, setup=CONFIG.corrections[:1]),
