"""Python opens its MPI library late, and locally. For 2 ranks."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
values = array("d", [world.rank + 1] * 5)
for _ in range(3):
    world.Allreduce(MPI.IN_PLACE, values)
world.Sendrecv_replace(values, dest=1 - world.rank, source=1 - world.rank)
assert list(values) == [12] * 5
