# Writes r_datasets.rds: every object of R's datasets package, each serialized apart so that one can be read alone.
# Usage, in this folder: Rscript bundle_r_datasets.R. Then check it with `python -m tests.parity.r_datasets`.
sets <- mget(ls("package:datasets"), as.environment("package:datasets"))
saveRDS(lapply(sets, serialize, connection = NULL, version = 2), "r_datasets.rds", version = 2, compress = "xz")
