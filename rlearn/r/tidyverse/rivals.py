"""Other packages' functions that hide the tidyverse's, if they are loaded later."""

from rlearn.r.adapter.functions import RIVALS

_HIDDEN_BY = {
    "car": "recode some",
    "Hmisc": "describe summarize",
    "maps": "map",
    "mclust": "map",
    "mice": "complete",
    "plyr": "summarise summarize",
    "xlsx": "write.xlsx",
}
for _library, _names in _HIDDEN_BY.items():
    RIVALS.setdefault(_library, set()).update(_names.split())
