SHARED = sources.shared_options(config["survey"])
SOURCES = sources.tracer_sources(config)
TILE_PARTS = sources.in_parts(CATALOGUES, CONFIG.tiles.batch) if CONFIG.tiles else {}
if set(CATALOGUES) & set(GENERATED):
    count = sources.synthetic_parts(config["synthetic"], CONFIG.tiles.batch)
    TILE_PARTS = {f"{k + 1}": CATALOGUES for k in range(count)}
MASK_PARTS = sources.in_parts(MASKS, CONFIG.tiles.batch) if TILE_MASKS else {}
TILE_COLUMNS = [s["column"] for s in SOURCES.values() if s["table"] == "tiles"]

LIMITS = {name: s["keep"] for name, s in SOURCES.items() if s["keep"]}
VETO = f"{OUT}/sky/veto.fits" if LIMITS else []
# The sky before the limits on tracers are applied.
OBSERVED = {name: f"{OUT}/sky/observed/{name}.fits" for name in SKY} if LIMITS else SKY
SKY_FILE = CONFIG.survey.randoms.table if CONFIG.survey.randoms else CONFIG.survey.mask.path


rule tile_masks:
    input:
        lambda w: MASK_PARTS[w.part],
    output:
        f"{OUT}/tiles/{{part}}/masks.fits",
    log:
        f"{LOGS}/tile_masks/{{part}}.log",
    conda:
        ENV
    params:
        stamps=lambda w: sources.stamps(MASK_PARTS[w.part], MADE),
        code=code("tile_masks"),
    script:
        "../scripts/tile_masks.py"


rule footprint:
    input:
        source=[] if TILE_MASKS else SKY_FILE,
        parts=expand(rules.tile_masks.output, part=MASK_PARTS),
    output:
        OBSERVED["footprint"],
    log:
        f"{LOGS}/footprint.log",
    conda:
        ENV
    params:
        mask=config["survey"]["mask"],
        randoms=SHARED if CONFIG.survey.randoms else {},
        stamps=sources.stamps([] if TILE_MASKS else [SKY_FILE], MADE),
        code=code("footprint"),
    script:
        "../scripts/footprint.py"


rule patches:
    input:
        footprint=FOOTPRINT,
    output:
        PATCHES,
    log:
        f"{LOGS}/patches/{{analysis}}.log",
    conda:
        ENV
    params:
        patches=lambda w: ANALYSES[w.analysis].measure.patches,
        code=code("patches"),
    script:
        "../scripts/patches.py"


rule read_tiles:
    input:
        footprint=OBSERVED["footprint"],
        tiles=lambda w: TILE_PARTS[w.part],
        pivot=CONFIG.lrg and CONFIG.lrg.pivot or [],
    output:
        sums=f"{OUT}/tiles/{{part}}/sums.fits",
        photometry=f"{OUT}/tiles/{{part}}/photometry.fits" if CONFIG.lrg else [],
    log:
        f"{LOGS}/read_tiles/{{part}}.log",
    conda:
        ENV
    params:
        parts=len(TILE_PARTS),
        cut=CONFIG.tiles and CONFIG.tiles.cut,
        columns=TILE_COLUMNS,
        nside=CONFIG.tracer_nside,
        red=CONFIG.lrg and {key: config["lrg"][key] for key in ("samples", "keep")},
        stamps=lambda w: sources.stamps(
            [*TILE_PARTS[w.part], CONFIG.lrg and CONFIG.lrg.pivot], MADE
        ),
        code=code("read_tiles"),
    script:
        "../scripts/read_tiles.py"


rule tracers:
    input:
        footprint=OBSERVED["footprint"],
        sources=sources.tracer_files(SOURCES, GENERATED),
        sums=expand(rules.read_tiles.output.sums, part=TILE_PARTS if TILE_COLUMNS else []),
    output:
        OBSERVED["tracers"],
    log:
        f"{LOGS}/tracers.log",
    conda:
        ENV
    params:
        sources=SOURCES,
        nside=CONFIG.tracer_nside,
        stamps=sources.stamps(sources.tracer_files(SOURCES, GENERATED), MADE),
        code=code("tracers"),
    script:
        "../scripts/tracers.py"


if LIMITS:

    rule veto:
        input:
            **OBSERVED,
        output:
            **SKY,
            veto=VETO,
        log:
            f"{LOGS}/veto.log",
        conda:
            ENV
        params:
            limits=LIMITS,
            code=code("veto"),
        script:
            "../scripts/veto.py"
