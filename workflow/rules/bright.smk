include: "functions/bright.smk"


# How many files these write depends on the catalogue, so each has rules of its own.
for NAME in CONFIG.group_of("bright"):
    SURVEY, SUFFIX = data(NAME)["survey"], (
        "" if NAME == "bright" else f"_of_{NAME.replace('.', '_')}"
    )

    rule:
        name:
            f"samples{SUFFIX}"
        input:
            tables_read(NAME),
            footprint=observed(NAME)["footprint"],
            tracers=observed(NAME)["tracers"] if limits(NAME) else [],
        output:
            galaxies=catalogue_files(NAME),
            randoms=list(flatten(own_randoms(path, NAME) for path in catalogue_files(NAME))),
        log:
            f"{LOGS}/samples{SUFFIX}.log",
        conda:
            ENV
        params:
            survey=sources.shared_options(SURVEY) | {"keep": limits(NAME)},
            table=[SURVEY["catalogue"], SURVEY["hdu"]],
            counts=sources.count_maps(data(NAME)),
            reading={
                "weight": SURVEY["weight"],
                "redshift": SURVEY["redshift"],
                "redshift_error": SURVEY["redshift_error"],
                "columns": sources.own_columns(data(NAME)),
            },
            cuts=[sample["cut"] for sample in data(NAME)["samples"].values()],
            stamps=sources.stamps(tables_read(NAME), MADE),
            code=code("samples"),
        script:
            "../scripts/samples.py"

    rule:
        name:
            f"redshifts{SUFFIX}"
        input:
            samples=each_sample(SAMPLE, NAME),
            tables=nz_tables(NAME),
        output:
            each_sample(NZ, NAME),
        log:
            f"{LOGS}/redshifts{SUFFIX}.log",
        conda:
            ENV
        params:
            tables=[sample["nz"] for sample in data(NAME)["samples"].values()],
            error=SURVEY["redshift_error"],
            stamps=sources.stamps(nz_tables(NAME), MADE),
            code=code("redshifts"),
        script:
            "../scripts/redshifts.py"


rule bright:
    input:
        of_catalogues(lambda name: [*catalogue_files(name), *each_sample(NZ, name)]),
