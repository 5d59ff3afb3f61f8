include: "functions/sky.smk"


TILE_PARTS = sources.in_parts(CATALOGUES, CONFIG.tiles.batch) if CONFIG.tiles else {}
if set(CATALOGUES) & set(GENERATED):
    count = sources.synthetic_parts(config["synthetic"], CONFIG.tiles.batch)
    TILE_PARTS = {f"{k + 1}": CATALOGUES for k in range(count)}
MASK_PARTS = sources.in_parts(MASKS, CONFIG.tiles.batch) if TILE_MASKS else {}
TILE_COLUMNS = [s["column"] for s in config["tracers"].values() if s["table"] == "tiles"]
LAYOUT = config["tiles"] and config["tiles"]["photometry"]

VETO = f"{OUT}/{{home}}sky/veto.fits"
LIMITED = [home(name) for name in CONFIG.group_of("bright") if limits(name)]


# Where a veto follows, the first steps write to sky/observed/.
wildcard_constraints:
    place=any_of(
        home(name) + ("sky/observed" if limits(name) else "sky")
        for name in CONFIG.group_of("bright")
    ),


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
        source=sky_files,
        parts=lambda w: expand(
            rules.tile_masks.output, part=MASK_PARTS if has_tile_masks(w) else []
        ),
    output:
        f"{OUT}/{{place}}/footprint.fits",
    log:
        f"{LOGS}/{{place}}/footprint.log",
    conda:
        ENV
    params:
        mask=lambda w: data(owner(w))["survey"]["mask"],
        randoms=lambda w: randoms_options(owner(w)),
        stamps=lambda w: sources.stamps(sky_files(w), MADE),
        code=code("footprint"),
    script:
        "../scripts/footprint.py"


rule patches:
    input:
        unpack(patched),
        centres=centres_file,
    output:
        patches=PATCHES,
        centres=f"{OUT}/{{analysis}}/patch_centres.txt",
    log:
        f"{LOGS}/patches/{{analysis}}.log",
    conda:
        ENV
    params:
        parts=lambda w: [{} for _ in parts(w)] if ANALYSES[w.analysis].measure.patches else parts(w),
        patches=lambda w: ANALYSES[w.analysis].measure.patches,
        stamps=lambda w: sources.stamps(centres_file(w), MADE),
        code=code("patches"),
    script:
        "../scripts/patches.py"


rule read_tiles:
    input:
        footprint=(
            observed("bright")["footprint"] if CONFIG.survey.mask or CONFIG.survey.randoms else []
        ),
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
        layout=LAYOUT,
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
        footprint=rules.footprint.output[0],
        sources=tracer_files,
        counts=lambda w: count_files(owner(w)),
        sums=lambda w: expand(
            rules.read_tiles.output.sums,
            part=TILE_PARTS if TILE_COLUMNS and owner(w) == "bright" else [],
        ),
    output:
        f"{OUT}/{{place}}/tracers.fits",
    log:
        f"{LOGS}/{{place}}/tracers.log",
    conda:
        ENV
    params:
        sources=tracer_sources,
        nside=lambda w: data(owner(w))["tracer_nside"],
        counts=lambda w: sources.count_maps(data(owner(w))),
        stamps=lambda w: sources.stamps([*tracer_files(w), *count_files(owner(w))], MADE),
        code=code("tracers"),
    script:
        "../scripts/tracers.py"


if LIMITED:

    rule veto:
        input:
            unpack(lambda w: observed(owner(w))),
        output:
            footprint=FOOTPRINT,
            tracers=TRACERS,
            veto=VETO,
        log:
            f"{LOGS}/{{home}}sky/veto.log",
        wildcard_constraints:
            home=any_of(LIMITED),
        conda:
            ENV
        params:
            limits=lambda w: limits(owner(w)),
            code=code("veto"),
        script:
            "../scripts/veto.py"
