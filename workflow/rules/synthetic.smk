from wtheta.config.kids import synthetic_files

SYNTHETIC = synthetic_files(CONFIG.name)

if CONFIG.synthetic:

    rule synthetic_survey:
        input:
            tiles=CONFIG.synthetic.tiles or [],
        output:
            **(SYNTHETIC | {"tiles": directory(SYNTHETIC["tiles"])}),
        log:
            f"{OUT}/logs/synthetic_survey.log",
        conda:
            ENV
        params:
            **config["synthetic"],
            cosmology=config["cosmology"],
            seed=CONFIG.seed,
            code=code("synthetic_survey"),
        script:
            "../scripts/synthetic_survey.py"
