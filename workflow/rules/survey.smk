from wtheta.workflow.sources import reading_options, tracer_files, tracer_sources

READING = reading_options(config["survey"])
SOURCES = tracer_sources(config)


rule footprint:
    input:
        CONFIG.survey.mask.path if CONFIG.survey.mask else CONFIG.survey.randoms,
    output:
        FOOTPRINT,
    log:
        f"{OUT}/logs/footprint.log",
    conda:
        ENV
    params:
        mask=config["survey"]["mask"],
        reading=READING if CONFIG.survey.randoms else None,
        code=code("footprint"),
    script:
        "../scripts/footprint.py"


rule patches:
    input:
        footprint=FOOTPRINT,
    output:
        PATCHES,
    log:
        f"{OUT}/logs/patches.log",
    conda:
        ENV
    params:
        patches=CONFIG.measure.patches,
        code=code("patches"),
    script:
        "../scripts/patches.py"


rule tracers:
    input:
        footprint=FOOTPRINT,
        sources=tracer_files(SOURCES, SYNTHETIC["tiles"]),
    output:
        TRACERS,
    log:
        f"{OUT}/logs/tracers.log",
    conda:
        ENV
    params:
        sources=SOURCES,
        nside=CONFIG.tracer_nside,
        code=code("tracers"),
    script:
        "../scripts/tracers.py"


def sample_columns():
    """What is kept with each galaxy: its redshift, and its own value of any tracer."""
    own = {
        name: source["column"]
        for name, source in SOURCES.items()
        if source["table"] == CONFIG.survey.catalogue
    }
    return own | ({"REDSHIFT": CONFIG.survey.redshift} if CONFIG.survey.redshift else {})


rule catalogue:
    input:
        table=CONFIG.survey.catalogue,
        footprint=FOOTPRINT,
    output:
        CATALOGUE,
    log:
        f"{OUT}/logs/catalogue.log",
    conda:
        ENV
    params:
        reading=READING,
        columns=sample_columns(),
        cut=None,
        mask=bool(CONFIG.survey.mask),
        randoms=False,
        code=code("sample"),
    script:
        "../scripts/sample.py"


use rule catalogue as sample with:
    output:
        SAMPLE,
    log:
        f"{OUT}/logs/sample/{{sample}}.log",
    params:
        cut=lambda w: CONFIG.samples[w.sample].cut,


if CONFIG.survey.randoms:

    use rule catalogue as catalogue_randoms with:
        input:
            table=CONFIG.survey.randoms,
        output:
            own_randoms(CATALOGUE),
        log:
            f"{OUT}/logs/catalogue_randoms.log",
        params:
            columns={},
            randoms=True,

    use rule catalogue as sample_randoms with:
        input:
            table=CONFIG.survey.randoms,
        output:
            own_randoms(SAMPLE),
        log:
            f"{OUT}/logs/sample_randoms/{{sample}}.log",
        params:
            columns={},
            cut=lambda w: CONFIG.samples[w.sample].cut,
            randoms=True,


rule bright:
    input:
        CATALOGUE,
        expand(SAMPLE, sample=CONFIG.samples),
