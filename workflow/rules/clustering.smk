WTHETA = f"{OUT}/wtheta/{{correction}}"
CROSS_CHECK = f"{OUT}/validation/crosscheck.ecsv"


def selections(wildcards):
    if wildcards.correction == UNIFORM:
        return []
    return expand(SELECTION, setup=wildcards.correction, sample=CONFIG.samples)


rule measure:
    input:
        footprint=FOOTPRINT,
        patches=PATCHES,
        samples=expand(SAMPLE, sample=CONFIG.samples),
        randoms=expand(own_randoms(SAMPLE), sample=CONFIG.samples),
        selections=selections,
    output:
        table=f"{WTHETA}/wtheta.ecsv",
        arrays=f"{WTHETA}/covariance.fits",
    log:
        f"{OUT}/logs/measure/{{correction}}.log",
    conda:
        ENV
    threads: 8
    params:
        samples=list(CONFIG.samples),
        pairs=CONFIG.pairs,
        bins=BINS,
        options={k: config["measure"][k] for k in ("jackknife", "accuracy", "counter")},
        code=code("measure"),
    script:
        "../scripts/measure.py"


rule cross_check:
    input:
        footprint=FOOTPRINT,
        patches=PATCHES,
        tracers=TRACERS,
        catalogue=CATALOGUE,
    output:
        CROSS_CHECK,
    log:
        f"{OUT}/logs/cross_check.log",
    conda:
        ENV
    params:
        tracers=CONFIG.setups[CONFIG.correction].tracers,
        seed=CONFIG.seed,
        code=code("cross_check"),
    script:
        "../scripts/cross_check.py"


rule wtheta:
    input:
        expand(rules.measure.output, correction=[UNIFORM, *CONFIG.corrections]),
