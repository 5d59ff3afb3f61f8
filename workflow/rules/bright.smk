BRIGHT_SAMPLE = SAMPLE.replace("{analysis}", "bright")
NZ_TABLES = [sample.nz.table for sample in CONFIG.samples.values() if sample.nz]


rule catalogue:
    input:
        table=CONFIG.survey.catalogue,
        footprint=FOOTPRINT,
        veto=VETO,
        randoms=own_randoms(CATALOGUE),
    output:
        CATALOGUE,
    log:
        f"{LOGS}/catalogue.log",
    conda:
        ENV
    params:
        reading=READING,
        columns=sources.own_columns(config),
        cut=None,
        stamps=sources.stamps([CONFIG.survey.catalogue], MADE),
        code=code("sample"),
    script:
        "../scripts/sample.py"


use rule catalogue as sample with:
    input:
        table=CONFIG.survey.catalogue,
        footprint=FOOTPRINT,
        veto=VETO,
        randoms=own_randoms(BRIGHT_SAMPLE),
    output:
        BRIGHT_SAMPLE,
    log:
        f"{LOGS}/sample/{{sample}}.log",
    params:
        cut=lambda w: CONFIG.samples[w.sample].cut,


if CONFIG.survey.randoms:

    use rule catalogue as catalogue_randoms with:
        input:
            table=SKY_FILE,
            veto=VETO,
        output:
            own_randoms(CATALOGUE),
        log:
            f"{LOGS}/catalogue_randoms.log",
        params:
            columns={},
            reading=RANDOMS,
            stamps=sources.stamps([SKY_FILE], MADE),

    use rule catalogue as sample_randoms with:
        input:
            table=SKY_FILE,
            veto=VETO,
        output:
            own_randoms(BRIGHT_SAMPLE),
        log:
            f"{LOGS}/sample_randoms/{{sample}}.log",
        params:
            columns={},
            cut=lambda w: CONFIG.samples[w.sample].cut,
            reading=RANDOMS,
            stamps=sources.stamps([SKY_FILE], MADE),


rule redshifts:
    input:
        samples=each_sample(SAMPLE, "bright"),
        tables=NZ_TABLES,
    output:
        each_sample(NZ, "bright"),
    log:
        f"{LOGS}/redshifts.log",
    conda:
        ENV
    params:
        samples={name: sample["nz"] for name, sample in config["samples"].items()},
        stamps=sources.stamps(NZ_TABLES, MADE),
        code=code("redshifts"),
    script:
        "../scripts/redshifts.py"


rule bright:
    input:
        CATALOGUE,
        each_sample(SAMPLE, "bright"),
        each_sample(NZ, "bright"),
