from wtheta.config import wide
from wtheta.kids import presets

LIKE = CONFIG.synthetic and CONFIG.synthetic.like
SYNTHETIC = (wide if LIKE == "des" else presets).synthetic_files(CONFIG.name)
GENERATED = [SYNTHETIC["tiles"], SYNTHETIC["spectra"]] if LIKE == "kids" else []

if LIKE == "des":

    rule synthetic_wide:
        output:
            **SYNTHETIC,
        log:
            f"{LOGS}/synthetic_wide.log",
        conda:
            ENV
        params:
            synthetic=config["synthetic"],
            cosmology=config["cosmology"],
            seed=CONFIG.seed,
            code=code("synthetic_wide"),
        script:
            "../scripts/synthetic_wide.py"


if LIKE == "kids":
    LAYOUT = {key: config["synthetic"][key] for key in ("stripes", "coverage", "tiles")}

    rule synthetic_survey:
        input:
            CONFIG.synthetic.tiles or [],
        output:
            **{k: path for k, path in SYNTHETIC.items() if path not in GENERATED},
        log:
            f"{LOGS}/synthetic_survey.log",
        conda:
            ENV
        params:
            layout=LAYOUT,
            bias=CONFIG.synthetic.bias,
            density=CONFIG.synthetic.density,
            cosmology=config["cosmology"],
            seed=CONFIG.seed,
            code=code("synthetic_survey"),
        script:
            "../scripts/synthetic_survey.py"

    rule synthetic_tiles:
        input:
            CONFIG.synthetic.tiles or [],
        output:
            tiles=directory(SYNTHETIC["tiles"]),
            spectra=directory(SYNTHETIC["spectra"]),
        log:
            f"{LOGS}/synthetic_tiles.log",
        conda:
            ENV
        threads: 8
        params:
            layout=LAYOUT,
            bias=CONFIG.synthetic.red_bias,
            cosmology=(config["lrg"] or config)["cosmology"],
            seed=CONFIG.seed,
            code=code("synthetic_tiles"),
        script:
            "../scripts/synthetic_tiles.py"
