"""The values that every stage shares: footprints, patches, samples, tracers, selections."""
