# Both papers' analyses of KiDS DR4, from the public files. See docs/kids.md.
# The addresses below follow the release's description, and have not been tried.
name: kids-dr4
seed: 1

survey:
  catalogue: resources/kids/KiDS_DR4_brightsample.fits
  mask: tiles
  redshift: zphot_ANNz2
  cut: masked == 0

tiles:
  list: config/kids-dr4-tiles.txt
  folder: resources/kids/tiles # or a folder that already has them
  url: http://ds.astro.rug.astro-wise.org:8000
  batch: 50

tracers:
  # The FWHM, in arcsec, of a Gaussian whose central pixel holds the Strehl ratio of the light.
  psf_fwhm:
    table: &lensing resources/kids/KiDS_DR4.1_ugriZYJHKs_SOM_gold_WL_cat.fits
    column: 0.214 * sqrt(4 * log(2) / 3.14159265 / PSF_Strehl_ratio)
  # 1 − q, for the axis ratio q = (1 − |e|) / (1 + |e|).
  psf_ell: { table: *lensing, column: "2 / (1 + 1 / hypot(PSF_e1, PSF_e2))" }
  gaia_nstar: { table: resources/kids/gaia.fits, rows: density, column: 14 < phot_g_mean_mag < 17 }
  MU_THRESHOLD: { table: tiles, column: MU_THRESHOLD }
  Level: { table: tiles, column: Level }
  BackGr: { table: tiles, column: BackGr }
  EXTINCTION_r: { table: tiles, column: EXTINCTION_r }
  MAG_LIM_u: { table: tiles, column: MAG_LIM_u }
  MAG_LIM_g: { table: tiles, column: MAG_LIM_g }
  MAG_LIM_r: { table: tiles, column: MAG_LIM_r }
  MAG_LIM_i: { table: tiles, column: MAG_LIM_i }
  MAG_LIM_Z: { table: tiles, column: MAG_LIM_Z }
  MAG_LIM_Y: { table: tiles, column: MAG_LIM_Y }
  MAG_LIM_J: { table: tiles, column: MAG_LIM_J }
  MAG_LIM_H: { table: tiles, column: MAG_LIM_H }
  MAG_LIM_Ks: { table: tiles, column: MAG_LIM_Ks }

validation:
  pairs: # bias, recovery
    - [800C, 100A]
    - [800Ares2, 800Ares2]

lrg:
  spectra:
    GAMA: { table: resources/kids/GAMA.fits, cut: NQ >= 3, heliocentric: true }
    SDSS: { table: resources/kids/SDSS.fits, heliocentric: true }
    2dFLenS: { table: resources/kids/2dFLenS.fits, heliocentric: true }
    # The paper also uses G10-COSMOS, whose nine-band photometry is not part of DR4:
    # COSMOS: { table: G10.fits, redshift: Z_BEST, photometry: cosmos_cat.fits }

downloads:
  resources/kids/KiDS_DR4_brightsample.fits:
    url: https://kids.strw.leidenuniv.nl/DR4/data_files/KiDS_DR4_brightsample.fits
    size: 89259840
    sha256: 8baab69942bcb8f20cbff445107cd6e84b3efc3b6edd4ad64bdf3a349fa36fd6
  resources/kids/KiDS_DR4.1_ugriZYJHKs_SOM_gold_WL_cat.fits:
    url: https://kids.strw.leidenuniv.nl/DR4/data_files/KiDS_DR4.1_ugriZYJHKs_SOM_gold_WL_cat.fits
  resources/kids/gaia.fits:
    manual: >-
      From the Gaia archive, as FITS: SELECT ra, dec, phot_g_mean_mag FROM gaiadr2.gaia_source
      WHERE phot_g_mean_mag < 17 AND ((ra BETWEEN 128 AND 239 AND dec BETWEEN -5 AND 4) OR
      ((ra > 328 OR ra < 55) AND dec BETWEEN -37 AND -25))
  resources/kids/GAMA.fits:
    manual: From the GAMA survey's data release, its table of best redshifts, with RA, DEC, Z and NQ.
  resources/kids/SDSS.fits:
    manual: >-
      From SDSS CasJobs (DR13 or later), as FITS: SELECT ra, dec, z FROM SpecObj WHERE class =
      'GALAXY' AND zWarning = 0 AND ra BETWEEN 128 AND 239 AND dec BETWEEN -5 AND 4
  resources/kids/2dFLenS.fits:
    manual: From the 2dFLenS data release, its good redshifts, as a table with RA, DEC and Z.
