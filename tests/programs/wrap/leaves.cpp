/* Spends its time in a wrapped call that an exception leaves. */
#include "library.h"

int main()
{
    try {
        lib_call_back([] {
            lib_spin(0.2);
            throw 0;
        });
    } catch (int status) {
        return status;
    }
    return 1;
}
