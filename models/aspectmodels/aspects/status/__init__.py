"""What a listing says of a thing: that the item has it, lacks it, needs it, and so on.

A cue (`cues`) reaches over the phrases before or after it (`clause`), as its kind allows (`rules`).
Marks, keys and headings do the same across lines (`layout`).
"""

from aspectmodels.aspects.status.layout import has_marks
from aspectmodels.aspects.status.spans import read_statuses, span_status

__all__ = ["has_marks", "read_statuses", "span_status"]
