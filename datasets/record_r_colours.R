# Writes r_colours.csv: the colours that R knows by name.
write.csv(data.frame(name = colors(), hex = rgb(t(col2rgb(colors())), maxColorValue = 255)), "r_colours.csv",
  row.names = FALSE, quote = FALSE)
