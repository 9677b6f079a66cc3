"""One benchmark per module: its docstring is the title, and `measure(bench)` yields figures."""
