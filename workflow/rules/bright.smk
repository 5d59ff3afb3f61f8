BRIGHT_FILES = [CATALOGUE, *each_sample(SAMPLE, "bright")]
NZ_TABLES = [sample.nz.table for sample in CONFIG.samples.values() if sample.nz]
TABLES_READ = [CONFIG.survey.catalogue, *([SKY_FILE] if CONFIG.survey.randoms else [])]


rule samples:
    input:
        *TABLES_READ[1:],
        table=CONFIG.survey.catalogue,
        footprint=OBSERVED["footprint"],
        tracers=OBSERVED["tracers"] if LIMITS else [],
    output:
        galaxies=BRIGHT_FILES,
        randoms=list(flatten(map(own_randoms, BRIGHT_FILES))),
    log:
        f"{LOGS}/samples.log",
    conda:
        ENV
    params:
        survey=SHARED | {"keep": LIMITS},
        hdu=CONFIG.survey.hdu,
        reading={
            "weight": CONFIG.survey.weight,
            "redshift": CONFIG.survey.redshift,
            "columns": sources.own_columns(config),
        },
        cuts=[sample.cut for sample in CONFIG.samples.values()],
        stamps=sources.stamps(TABLES_READ, MADE),
        code=code("samples"),
    script:
        "../scripts/samples.py"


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
        tables=[sample["nz"] for sample in config["samples"].values()],
        stamps=sources.stamps(NZ_TABLES, MADE),
        code=code("redshifts"),
    script:
        "../scripts/redshifts.py"


rule bright:
    input:
        BRIGHT_FILES,
        each_sample(NZ, "bright"),
