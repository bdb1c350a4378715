"""An independent reference in mpmath, computed straight from the definitions.

It shares no code with the rest of the package. The caller sets the precision; numbers are mpf and vectors
are lists of them. A value that cannot be computed reliably raises `OutOfReach`.
"""
