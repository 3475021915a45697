# Writes r_palettes.csv: 25 colours of each palette of hcl.colors. A palette that goes round the hues ends as it begins.
circular <- c("Pastel 1", "Dark 2", "Dark 3", "Set 2", "Set 3", "Dynamic")
stops <- function(name) if (name %in% circular) hcl.colors(24, name)[c(1:24, 1)] else hcl.colors(25, name)
colours <- sapply(hcl.pals(), function(name) paste(stops(name), collapse = " "))
write.csv(data.frame(name = tolower(gsub("[- ]", "", hcl.pals())), colours), "r_palettes.csv",
  row.names = FALSE, quote = FALSE)
