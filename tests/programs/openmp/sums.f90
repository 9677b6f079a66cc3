! Four regions of three threads, each with a loop, a critical section and a lock.
program sums
    use omp_lib
    implicit none
    integer :: round, i, total
    integer(omp_lock_kind) :: lock
    integer(omp_nest_lock_kind) :: nest
    total = 0
    call omp_init_lock(lock)
    call omp_init_nest_lock(nest)
    do round = 1, 4
        !$omp parallel num_threads(3) ! the region
        !$omp do schedule(dynamic)
        do i = 1, 10
            call omp_set_lock(lock)
            total = total + i
            call omp_unset_lock(lock)
        end do
        !$omp critical
        total = total + 1
        !$omp end critical
        !$omp end parallel
    end do
    call omp_set_nest_lock(nest)
    call omp_set_nest_lock(nest)
    print *, total, omp_test_nest_lock(nest)
end program
