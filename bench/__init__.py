"""The benchmarks of `make bench`. Each module of `cases` is one."""
