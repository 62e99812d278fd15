"""Files: graphs, data sets, models and samples."""
