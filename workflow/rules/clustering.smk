include: "functions/clustering.smk"


MEASURED = f"{OUT}/{{analysis}}/wtheta/{{correction}}/covariance.fits"
CALIBRATION = f"{OUT}/sealed/{{analysis}}/calibration.fits"
ANSWER = f"{OUT}/{{analysis}}/covariance.fits"
VERDICT = f"{OUT}/{{analysis}}/calibration.ecsv"
CROSS_CHECK = f"{OUT}/validation/crosscheck.ecsv"

SURVEY = dict(
    footprint=FOOTPRINT,
    patches=PATCHES,
    samples=lambda w: each_sample(SAMPLE, w.analysis),
    randoms=lambda w: each_sample(own_randoms(SAMPLE, w.analysis), w.analysis),
)


rule measure:
    input:
        **SURVEY,
        selection=lambda w: (
            [] if w.correction == UNIFORM else SELECTION.format(setup=w.correction, **w)
        ),
    output:
        table=f"{OUT}/{{analysis}}/wtheta/{{correction}}/wtheta.ecsv",
        arrays=MEASURED,
    log:
        f"{LOGS}/measure/{{analysis}}_{{correction}}.log",
    conda:
        ENV
    threads: 8
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        pairs=lambda w: CONFIG.pairs_of(w.analysis),
        bins=lambda w: bins(w.analysis),
        options=lambda w: measure_options(w.analysis),
        apply=lambda w: w.correction != UNIFORM and CONFIG.setups[w.correction].recipe()["apply"],
        counter=lambda w: ANALYSES[w.analysis].measure.counter,
        code=code("measure"),
    script:
        "../scripts/measure.py"


CORRECTED = SURVEY | dict(
    tracers=TRACERS,
    model=lambda w: SURVEY_MODEL.format(setup=ANALYSES[w.analysis].correction),
    raw=lambda w: measured(w.analysis),
)


rule calibrate:
    input:
        **CORRECTED,
    output:
        CALIBRATION,
    log:
        f"{LOGS}/calibrate/{{analysis}}.log",
    conda:
        ENV
    threads: 8
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        bins=lambda w: bins(w.analysis),
        mocks=lambda w: ANALYSES[w.analysis].calibration.mocks,
        seed=CONFIG.seed,
        code=code("calibrate"),
    script:
        "../scripts/calibrate.py"


rule mock_covariance:
    input:
        **CORRECTED,
        calibration=CALIBRATION,
    output:
        f"{OUT}/{{analysis}}/mock_covariance.fits",
    log:
        f"{LOGS}/mock_covariance/{{analysis}}.log",
    conda:
        ENV
    threads: 8
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        bins=lambda w: bins(w.analysis),
        mocks=lambda w: ANALYSES[w.analysis].calibration.covariance_mocks,
        seed=CONFIG.seed,
        code=code("mock_covariance"),
    script:
        "../scripts/mock_covariance.py"


rule answer:
    input:
        raw=lambda w: measured(w.analysis),
        uniform=lambda w: measured(w.analysis, UNIFORM),
        calibration=lambda w: CALIBRATION.format(**w) if has_calibration(w.analysis) else [],
    output:
        table=f"{OUT}/{{analysis}}/wtheta.ecsv",
        arrays=ANSWER,
        verdict=VERDICT,
    log:
        f"{LOGS}/answer/{{analysis}}.log",
    conda:
        ENV
    params:
        origin=lambda w: origin(w.analysis),
        code=code("answer"),
    script:
        "../scripts/answer.py"


rule cross_check:
    input:
        **SKY,
        patches=PATCHES.format(analysis="bright"),
        catalogue=CATALOGUE,
    output:
        CROSS_CHECK,
    log:
        f"{LOGS}/cross_check.log",
    conda:
        ENV
    params:
        tracers=CONFIG.setups[CONFIG.correction].tracers,
        seed=CONFIG.seed,
        code=code("cross_check"),
    script:
        "../scripts/cross_check.py"


if CONFIG.reference:

    rule reference:
        input:
            footprint=FOOTPRINT,
            survey=CONFIG.survey.catalogue,
            catalogue=CONFIG.reference.catalogue,
            randoms=CONFIG.reference.randoms,
        output:
            table=f"{OUT}/reference/wtheta.ecsv",
            arrays=f"{OUT}/reference/covariance.fits",
            window_table=f"{OUT}/reference/window.ecsv",
            window=f"{OUT}/reference/window.fits",
        log:
            f"{LOGS}/reference.log",
        conda:
            ENV
        threads: 8
        params:
            reference=config["reference"],
            reading=READING,
            samples={name: sample.cut for name, sample in CONFIG.samples.items()},
            pairs=[(MAIN, MAIN), *(CONFIG.cross or [])],
            main=MAIN,
            bins=bins("bright"),
            stamps=sources.stamps(
                [CONFIG.survey.catalogue, CONFIG.reference.catalogue, CONFIG.reference.randoms],
                MADE,
            ),
            code=code("reference"),
        script:
            "../scripts/reference.py"


rule wtheta:
    input:
        clustering_results("bright"),
