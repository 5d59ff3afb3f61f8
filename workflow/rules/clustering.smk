include: "functions/clustering.smk"


MEASURED = f"{OUT}/{{analysis}}/wtheta/{{correction}}/covariance.fits"
CALIBRATION = f"{OUT}/sealed/{{analysis}}/calibration.fits"
RESULT = f"{OUT}/{{analysis}}/covariance.fits"
NULL_TESTS = f"{OUT}/{{analysis}}/null_tests.ecsv"
DATA_VECTOR = [
    f"{OUT}/{{analysis}}/data_vector.{end}" for end in ("sacc", "2pt.fits", "fits", "ecsv")
]
CROSS_CHECK = f"{OUT}/validation/crosscheck.ecsv"


rule measure:
    input:
        unpack(galaxies),
        unpack(lambda w: {} if w.correction == UNIFORM else corrected(w.analysis, w.correction)),
        patches=PATCHES,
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
        options=lambda w: measure_options(w.analysis, "counter"),
        code=code("measure"),
    script:
        "../scripts/measure.py"


rule calibrate:
    input:
        unpack(galaxies),
        unpack(lambda w: corrected(w.analysis)),
        raw=lambda w: measured(w.analysis),
    output:
        CALIBRATION,
    log:
        f"{LOGS}/calibrate/{{analysis}}.log",
    conda:
        ENV
    threads: 8
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        mocks=lambda w: ANALYSES[w.analysis].calibration.mocks,
        seed=CONFIG.seed,
        code=code("calibrate"),
    script:
        "../scripts/calibrate.py"


rule mock_covariance:
    input:
        unpack(galaxies),
        unpack(lambda w: corrected(w.analysis)),
        raw=lambda w: measured(w.analysis),
        patches=PATCHES,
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
        mocks=lambda w: ANALYSES[w.analysis].calibration.covariance_mocks,
        seed=CONFIG.seed,
        code=code("mock_covariance"),
    script:
        "../scripts/mock_covariance.py"


rule null_tests:
    input:
        unpack(galaxies),
        unpack(lambda w: corrected(w.analysis) if w.analysis in CORRECTED else uncorrected(w)),
        nz=lambda w: each_sample(NZ, w.analysis),
        raw=lambda w: measured(w.analysis),
    output:
        NULL_TESTS,
    log:
        f"{LOGS}/null_tests/{{analysis}}.log",
    conda:
        ENV
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        options=lambda w: dict(
            mocks=ANALYSES[w.analysis].calibration.mocks, among=TESTED, seed=CONFIG.seed
        ),
        code=code("null_tests"),
    script:
        "../scripts/null_tests.py"


rule result:
    input:
        unpack(galaxies),
        unpack(lambda w: corrected(w.analysis) if w.analysis in CORRECTED else {}),
        nz=lambda w: each_sample(NZ, w.analysis),
        raw=lambda w: measured(w.analysis),
        uniform=lambda w: measured(w.analysis, UNIFORM),
        calibration=lambda w: CALIBRATION.format(**w) if has_calibration(w.analysis) else [],
        null_tests=NULL_TESTS,
        compared=compared,
        recovery=lambda w: recovery_table(w.analysis) if is_validated(w.analysis) else [],
    output:
        table=f"{OUT}/{{analysis}}/wtheta.ecsv",
        arrays=RESULT,
        assessment=f"{OUT}/{{analysis}}/calibration.ecsv",
    log:
        f"{LOGS}/result/{{analysis}}.log",
    conda:
        ENV
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        setup=lambda w: ANALYSES[w.analysis].correction if w.analysis in CORRECTED else None,
        compared=lambda w: CONFIG.corrections_of(w.analysis)[1:],
        fitted=lambda w: is_validated(w.analysis)
        and dict(samples=list(ANALYSES[w.analysis].fits), among=VALIDATED),
        origin=lambda w: origin(w.analysis),
        code=code("result"),
    script:
        "../scripts/result.py"


rule data_vector:
    input:
        unpack(lambda w: each_part(w.analysis, finished)),
        patches=PATCHES,
    output:
        DATA_VECTOR,
    log:
        f"{LOGS}/data_vector/{{analysis}}.log",
    wildcard_constraints:
        analysis="bright|lrg",
    conda:
        ENV
    threads: 8
    params:
        parts=parts,
        options=lambda w: measure_options(w.analysis, "counter") | between(w.analysis),
        covariance=lambda w: ANALYSES[w.analysis].measure.covariance,
        origin=lambda w: list(map(origin, CONFIG.group_of(w.analysis))),
        code=code("data_vector"),
    script:
        "../scripts/data_vector.py"


rule cross_check:
    input:
        **sky_of("bright"),
        patches=PATCHES.format(analysis="bright"),
        catalogue=catalogue("bright"),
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
            footprint=sky_of("bright")["footprint"],
            survey=CONFIG.survey.catalogue,
            catalogue=CONFIG.reference.catalogue,
            randoms=CONFIG.reference.randoms,
        output:
            tables=[f"{OUT}/reference/{name}.ecsv" for name in ("wtheta", "window")],
            arrays=[f"{OUT}/reference/{name}.fits" for name in ("covariance", "window")],
        log:
            f"{LOGS}/reference.log",
        conda:
            ENV
        threads: 8
        params:
            reference=config["reference"],
            versions=sources.window_versions(config, MAIN["bright"]),
            samples={name: sample.cut for name, sample in CONFIG.samples.items()},
            pairs=CONFIG.cross_of("bright"),
            main=MAIN["bright"],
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
        of_catalogues(clustering_results),
