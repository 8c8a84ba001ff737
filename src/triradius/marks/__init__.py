"""What an examiner marks on a print: cores, deltas, ridge counts, and a whorl's subtype and tracing.

The rules are those of the FBI's *The Science of Fingerprints*. Inside this package a place is a complex
number, x + iy, in the print's pixels.
"""

from triradius.marks.examining import find_marks, revise_marks
from triradius.marks.export import marks_in_file
from triradius.marks.records import Marks, RidgeCount, SingularPoint, Trace

__all__ = ["Marks", "RidgeCount", "SingularPoint", "Trace", "find_marks", "marks_in_file", "revise_marks"]
