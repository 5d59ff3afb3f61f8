def catalogue_files(analysis):
    return [catalogue(analysis), *each_sample(SAMPLE, analysis)]


def tables_read(analysis):
    survey = data(analysis)["survey"]
    tables = [survey["catalogue"], survey["randoms"] and survey["randoms"]["table"]]
    return [*filter(None, tables), *count_files(analysis)]


def nz_tables(analysis):
    return [sample["nz"]["table"] for sample in data(analysis)["samples"].values() if sample["nz"]]


def of_catalogues(files):
    """The inputs of a target that is for `survey` and every further catalogue."""
    wanted = [files(name) for name in CONFIG.group_of("bright")]
    return needing(CONFIG.survey.has_galaxies, "Add `survey.catalogue`.", wanted)
