/* Calls each of the functions of library.cpp that a filter is to choose among. */
#include "library.h"

int main()
{
    return grid::cells(2) + grid::faces(2) + grid::edges(2) + lib_tail(1) != 8 + 24 + 24 + 3;
}
