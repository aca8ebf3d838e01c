"""Reports: views of a run, the notebook that lays them out, and the launcher that runs it."""
