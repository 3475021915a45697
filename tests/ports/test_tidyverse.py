"""What the recorded scripts cannot show of the tidyverse in ports."""

from tests.ports.harness import fresh_session, in_python


def test_a_mapping_can_reorder_a_factor():
    pages = []
    source = "library(tidyverse); ggplot(mtcars, aes(fct_infreq(factor(cyl)))) + geom_bar()"
    in_python(source, present=pages.append)
    with fresh_session():
        labels = pages[0].draw().axes[0].get_xticklabels()
    assert [label.get_text() for label in labels] == ["8", "4", "6"]


def test_the_package_loaded_last_gives_a_function():
    assert in_python("library(car); library(dplyr); recode('a', a = 'b')") == '[1] "b"\n'
