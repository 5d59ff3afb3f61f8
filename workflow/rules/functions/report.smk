def main_sample(w):
    return SAMPLE.format(analysis=w.analysis, sample=MAIN[w.analysis])


def each_setup(pattern, analysis):
    return expand(pattern, analysis=analysis, setup=CONFIG.corrections_of(analysis))


def clones_shown(analysis):
    """The sample whose clones are drawn, and the columns that they are drawn by."""
    own = (CONFIG.survey.redshift, CONFIG.survey.split) if analysis == "bright" else ("z_red", None)
    return dict(sample=MAIN[analysis], redshift=own[0], split=own[1])


def sections_of(analysis):
    cloned = ANALYSES[analysis].clones and clones_shown(analysis)["redshift"]
    topics = {"selection": True, "null_tests": True, "clones": cloned} if CONFIG.tracers else {}
    topics |= {"clustering": True, "validation": CONFIG.tracers}
    return {f"{topic}_{analysis}": shown for topic, shown in topics.items()}


def sections():
    wanted = {
        "survey": True,
        **sections_of("bright"),
        "reference": CONFIG.reference,
        "crosscheck": CONFIG.tracers,
        "red_sequence": CONFIG.lrg,
        **(sections_of("lrg") if CONFIG.lrg else {}),
        "fits": FITS,
    }
    return [f"{FIGURES}/{name}" for name, shown in wanted.items() if shown]
