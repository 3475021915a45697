library(stringr)
s <- c("  Apple pie, 12 ", "banana-split 3.5", NA, "it's o.k")
str_detect(s, "[:digit:]"); str_detect(s, regex("APPLE", ignore_case = TRUE), negate = TRUE); str_detect(s, fixed("."))
str_starts(s, "b|i"); str_ends(s, "\\d"); str_which(s, "p"); str_subset(s, "an"); str_count(s, "[aeiou]")
str_extract(s, "[[:digit:].]+"); str_extract_all(s, "\\d"); str_extract_all(s[-3], "[a-z]+", simplify = TRUE)
str_match(s, "(\\w+)-(\\w+)")
str_replace(s, "(a)(n)", "\\2\\1"); str_replace_all(s, c(a = "1", p = "2")); str_replace_all(s, "[aeiou]", toupper)
str_remove(s, " +"); str_remove_all(s, "[^a-z]")
str_split(s, " "); str_split_fixed(s[-3], "[ -]", 3); str_split_i(s, " ", -1); str_split("abc", "")
str_sub(s, 3, 5); str_sub(s, -3); str_sub("abcdef", 1:2, -2); word(s[2:4], 2); word("a b c", 2, -1)
str_c("x", s, sep = "_"); str_c(1:3, collapse = "+"); str_flatten(letters[1:3], ", ")
str_pad(c(1, 10), 3, pad = "0"); str_pad("a", 4, "both"); str_trim(s); str_squish(" a   b "); str_trunc(s, 8)
str_length(s); str_to_lower(s); str_to_upper(s); str_to_title(s); str_to_sentence("hello WORLD"); str_dup("ab", 1:2)
str_sort(c("b", "A", "c"), decreasing = TRUE)
k <- 1:2
str_glue("{k} of {max(k)}: {{{toupper('a')}}}"); paste(glue::glue("
  one {k[1]}
    two
  "))
